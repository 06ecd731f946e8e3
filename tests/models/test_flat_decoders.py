from functools import partial

import builders
import equations
import numpy as np
import pytest
from equations import BOS, EOS, array, linear, lstm_step, sigmoid

from cxrgen.models.baselines import AdaAttDecoder, Att2inDecoder, CnnRnnDecoder, LrcnDecoder
from cxrgen.models.interfaces import Level

pytestmark = pytest.mark.usefixtures("seeded_torch")

REPORTS = [[[4]], [[3, 4], [5, 2, 7], [6]], [[7, 3, 5]]]
# As one sequence each: EOS ends a sentence, and BOS the report.
TOKENS = [[4, EOS, BOS], [3, 4, EOS, 5, 2, 7, EOS, 6, EOS, BOS], [7, 3, 5, EOS, BOS]]


def build(kind, **settings):
    return builders.scrambled(kind(builders.blueprint(**settings)), 0.7)


def assert_follows(decoder, outputs):
    encoding = builders.encoding(3)
    studies = zip(array(encoding.visual), array(encoding.regions), TOKENS, strict=True)
    total = sum(equations.cross_entropy(decoder.words, outputs, *study) for study in studies)
    assert decoder.losses(encoding, REPORTS)["word"].item() == pytest.approx(total / 3, rel=1e-5)


def lrcn_outputs(layer, net, visual, regions, inputs):
    image = linear(net.from_image, visual)
    first = second = (np.zeros(4), np.zeros(4))
    for word in inputs:
        first = lstm_step(net.cells[0], np.r_[word, image] if layer == 1 else word, *first)
        between = np.r_[first[0], image] if layer == 2 else first[0]
        second = lstm_step(net.cells[1], between, *second)
        yield second[0]


def att2in_outputs(net, visual, regions, inputs):
    hidden = memory = np.zeros(4)
    for word in inputs:
        enter, forget, leave, candidate = np.split(linear(net.from_text, np.r_[word, hidden]), 4)
        seen = linear(net.from_attended, equations.attend_over(net.attention, regions, hidden))
        memory = sigmoid(forget) * memory + sigmoid(enter) * np.tanh(candidate + seen)
        hidden = sigmoid(leave) * np.tanh(memory)
        yield hidden


def test_cnn_rnn_sees_the_image_only_as_its_first_state():
    assert_follows(build(CnnRnnDecoder), equations.plain_outputs)


@pytest.mark.parametrize("layer", [1, 2])
def test_lrcn_reads_the_image_at_every_step_in_the_chosen_layer(layer):
    assert_follows(build(LrcnDecoder, lrcn_image_layer=layer), partial(lrcn_outputs, layer))


def test_adaatt_weighs_a_gated_sentinel_and_the_regions_in_one_softmax():
    assert_follows(build(AdaAttDecoder), equations.sentinel_outputs)


def test_att2in_adds_the_attended_region_to_the_candidate_and_to_no_gate():
    assert_follows(build(Att2inDecoder), att2in_outputs)


@pytest.mark.parametrize("sample", [True, False])
def test_report_has_one_word_however_likely_the_special_tokens(sample):
    decoder = build(CnnRnnDecoder)
    decoder.words.to_logits.bias.data[:3] = 50
    rollout = decoder.decode(builders.encoding(1), sample)
    (((word,),),) = rollout.reports
    assert word > equations.UNKNOWN
    assert rollout.decisions.level.tolist() == [Level.WORD, Level.WORD, Level.STOP]


def test_report_that_never_ends_is_cut_at_both_limits():
    decoder = build(CnnRnnDecoder)
    decoder.words.to_logits.bias.data[:2] = -50
    rollout = decoder.decode(builders.encoding(1), sample=True)
    assert [len(sentence) for sentence in rollout.reports[0]] == [4, 4, 4]
    assert rollout.decisions.sentence.tolist() == [0] * 4 + [1] * 4 + [2] * 4
    assert rollout.decisions.word.tolist() == [0, 1, 2, 3] * 3
