"""The hierarchical baselines: each one's sentence and word loops, worked out in numpy."""

from dataclasses import replace
from functools import partial
from math import log

import builders
import equations
import numpy as np
import pytest
import torch
from equations import EOS, array, attend_over, linear, lstm_step

from cxrgen.models.baselines import CoAttDecoder, MvhDecoder, NlgrDecoder
from cxrgen.models.hrgr import GenerationDecoder

pytestmark = pytest.mark.usefixtures("seeded_torch")

REPORTS = [[[4]], [[3, 4], [5, 2, 7], [6]], [[7, 3, 5], [6, 5]]]


def build(kind, **settings):
    return builders.scrambled(kind(builders.blueprint(**settings)), 0.7)


def assert_follows(decoder, states, word_outputs):
    """`states` gives the sentence LSTM's, and `word_outputs` a word cell, for a study's terms."""
    encoding, net = builders.encoding(3), decoder.sentences
    expected = {"stop": 0, "word": 0}
    for study, report in enumerate(REPORTS):
        visual, regions, mesh = (
            array(part[study]) for part in (encoding.visual, encoding.regions, encoding.mesh)
        )
        for words, state in zip(report, states(net, visual, regions, mesh), strict=False):
            hidden, of_context = state if isinstance(state, tuple) else (state, 0)
            stop = equations.sigmoid(linear(net.to_stop, hidden)).item()
            expected["stop"] -= log(stop if words is report[-1] else 1 - stop) / 3
            topic = np.tanh(linear(net.to_topic, hidden) + of_context)
            sentence = (word_outputs(mesh), topic, regions, [*words, EOS])
            expected["word"] += equations.cross_entropy(decoder.words, *sentence) / 3
    losses = {name: loss.item() for name, loss in decoder.losses(encoding, REPORTS).items()}
    assert losses == pytest.approx(expected, rel=1e-5)


def coattending_states(top, net, visual, regions, mesh):
    tags = array(net.tag_embedding.weight)[np.argsort(-mesh)[:top]]
    hidden = memory = np.zeros(4)
    while True:
        seen = attend_over(net.visual_attention, regions, hidden)
        named = attend_over(net.tag_attention, tags, hidden)
        context = linear(net.to_context, np.r_[seen, named])
        hidden, memory = lstm_step(net.cell, context, hidden, memory)
        yield hidden, linear(net.from_context, context)


def stacked_states(layers, net, visual, regions, mesh):
    states = [np.split(visual, 2) for _ in range(layers)]
    while True:
        states[0] = lstm_step(
            net.cells[0], attend_over(net.attention, regions, states[-1][0]), *states[0]
        )
        for layer in range(1, layers):
            states[layer] = lstm_step(net.cells[layer], states[layer - 1][0], *states[layer])
        yield states[-1][0]


def plain_states(net, visual, regions, mesh):
    hidden = memory = np.zeros(4)
    while True:
        hidden, memory = lstm_step(net.cell, visual, hidden, memory)
        yield hidden


def concept_outputs(mesh, net, topic, regions, inputs):
    hidden, memory = np.split(topic, 2)
    for word in inputs:
        attended = equations.attend(net.attention, mesh, hidden)
        x = linear(net.from_word, word) + linear(net.from_mesh, attended)
        hidden, memory = lstm_step(net.cell, x, hidden, memory)
        yield hidden


def generation_outputs(net, topic, regions, inputs):
    (hidden, memory), query = np.split(topic, 2), linear(net.from_topic, topic)
    for word in inputs:
        context = attend_over(net.attention, regions, np.r_[word, query, hidden])
        hidden, memory = lstm_step(net.cell, np.r_[context, word, query], hidden, memory)
        yield hidden


@pytest.mark.parametrize("top", [2, 10], ids=["some tags", "more than there are"])
def test_coatt_attends_to_regions_and_the_likeliest_tags_for_sentences_only(top):
    decoder = build(CoAttDecoder, coatt_tags=top)
    assert_follows(decoder, partial(coattending_states, top), lambda _: equations.plain_outputs)


def test_coatt_stored_without_the_contexts_weight_keeps_its_topics():
    net, encoding = build(CoAttDecoder).sentences, builders.encoding(3)
    released = {
        name: value for name, value in net.state_dict().items() if "from_context" not in name
    }
    loaded = build(CoAttDecoder).sentences
    loaded.load_state_dict(released)
    first_topics = torch.tanh(net.to_topic(next(net.states(encoding))))
    torch.testing.assert_close(loaded(encoding, 2)[0][:, 0], first_topics)
    assert not torch.allclose(net(encoding, 2)[0][:, 0], first_topics)


def test_mvh_attends_to_the_views_for_sentences_and_to_the_concepts_for_words():
    assert_follows(
        build(MvhDecoder), partial(stacked_states, 1), lambda mesh: partial(concept_outputs, mesh)
    )


def test_nlgr_makes_topics_from_the_visual_vector_and_words_with_a_sentinel():
    assert_follows(build(NlgrDecoder), plain_states, lambda _: equations.sentinel_outputs)


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_hrgr_stacks_attentive_sentence_layers_and_gives_every_word_the_topic(layers):
    decoder = build(GenerationDecoder, hrgr_layers=layers)
    assert_follows(decoder, partial(stacked_states, layers), lambda _: generation_outputs)


@pytest.mark.parametrize("kind", [CoAttDecoder, MvhDecoder])
def test_observations_reach_neither_coatt_nor_mvh(kind):
    decoder, encoding = build(kind), builders.encoding(3)
    blind = replace(encoding, observations=torch.empty(0))
    assert decoder.losses(blind, REPORTS) == decoder.losses(encoding, REPORTS)
