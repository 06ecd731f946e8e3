from itertools import product

import builders
import pytest
import torch

from cxrgen.models.beam_search import beam_search
from cxrgen.models.parts import PARTS
from cxrgen.models.settings import Decoding
from cxrgen.text.vocabulary import BOS, EOS, UNKNOWN

pytestmark = pytest.mark.usefixtures("seeded_torch")
DECODERS = [name for name in PARTS["decoder"] if name != "gpt2"]  # It has tests of its own.
SHAPE = {"layers": 1, "heads": 2, "feed_forward": 4}


def decoder_of(name, scale=0.8, **settings):
    blueprint = builders.blueprint(templates=[[[3, 4]]], transformer=SHAPE, **settings)
    return builders.scrambled(PARTS["decoder"][name].load()(blueprint), scale)


@torch.no_grad()
def decode(decoder, encoding, **decoding):
    decoder.words.decoding = Decoding(**decoding)
    return decoder.decode(encoding, sample=False)


def tokens_of(report):
    return [token for words in report for token in (*words, EOS)]


@pytest.mark.parametrize("name", DECODERS)
def test_beam_of_one_is_greedy_decoding(name):
    decoder, encoding = decoder_of(name), builders.encoding(12)
    greedy = decode(decoder, encoding)
    searched = decode(decoder, encoding, length_penalty=1)  # Any setting takes it to the search.
    assert searched.reports == greedy.reports
    totals = [rollout.decisions.log_probability.sum() for rollout in (searched, greedy)]
    torch.testing.assert_close(*totals)


@pytest.mark.parametrize("name", DECODERS)
def test_report_does_not_depend_on_the_others_in_its_batch(name):
    decoder, encoding = decoder_of(name), builders.encoding(4)
    settings = {"beam": 3, "length_penalty": 1}
    alone = [decode(decoder, encoding.take(row), **settings) for row in torch.arange(4).split(1)]
    assert decode(decoder, encoding, **settings).reports == [
        rollout.reports[0] for rollout in alone
    ]


@torch.no_grad()
def score(words, encoding, report, length_penalty):
    """Of at most two sentences of at most two words, step by step from scratch."""
    steps = [
        (word, EOS if i else word) for words in report for i, word in enumerate((*words, EOS)[:2])
    ]
    steps += [(BOS, BOS)] * (len(report) == 1)
    (context, state), previous, total = words.begin(encoding.visual, encoding), BOS, 0
    for token, read_as in steps:
        output, state = words.step(words.embed(torch.tensor([previous])), context, state)
        logits = words.to_logits(output)[0]
        logits[[UNKNOWN, *{BOS: [BOS, EOS], EOS: [EOS]}.get(previous, [BOS])]] = -torch.inf
        total, previous = total + logits.log_softmax(dim=0)[token], read_as
    return total / len(steps) ** length_penalty


@pytest.mark.parametrize("length_penalty", [0, 1, 3])
@pytest.mark.parametrize("name", ["att2in", "r2gen"])
def test_wide_beam_is_exhaustive_search(name, length_penalty):
    decoder = decoder_of(name, vocabulary_size=5, max_sentences=2, max_words=2)
    sentences = [list(words) for length in (1, 2) for words in product((3, 4), repeat=length)]
    reports = [list(report) for count in (1, 2) for report in product(sentences, repeat=count)]
    encoding = builders.encoding(2)
    found = decode(decoder, encoding, beam=len(reports), length_penalty=length_penalty).reports
    for row, report in zip(torch.arange(2).split(1), found, strict=True):
        study = encoding.take(row)
        assert report == max(reports, key=lambda r: score(decoder.words, study, r, length_penalty))


def search(transitions, limits=(1, 9), **decoding):
    """Where the next token's chances depend on the last alone."""
    table = torch.zeros(6, 6)
    for previous, options in transitions.items():
        table[previous, list(options)] = torch.tensor(list(options.values()), dtype=torch.float)
    table[table.sum(dim=1) == 0] = 1

    def predict(tokens, _context, state):
        return table[tokens].log(), state

    return beam_search(predict, ((), ()), torch.arange(1), limits, Decoding(**decoding))[0].tolist()


def test_beam_finds_the_likelier_report_that_greedy_decoding_misses():
    transitions = {BOS: {3: 0.6, 4: 0.4}, 3: {EOS: 0.4, 4: 0.3, 5: 0.3}, 4: {EOS: 1}, 5: {EOS: 1}}
    assert (search(transitions), search(transitions, beam=2)) == ([3, EOS], [4, EOS])


def test_length_penalty_favours_the_longer_report():
    transitions = {BOS: {3: 0.55, 4: 0.45}, 3: {EOS: 1}, 4: {5: 1}, 5: {EOS: 1}}
    assert search(transitions, beam=2) == [3, EOS]
    assert search(transitions, beam=2, length_penalty=1) == [4, 5, EOS]


def test_unlikely_drafts_that_end_early_do_not_stop_the_search():
    early = {EOS: 0.01}
    transitions = {BOS: {3: 1}, 3: {4: 0.99} | early, 4: {5: 0.99} | early, 5: {EOS: 1}}
    assert search(transitions, beam=2) == [3, 4, 5, EOS]


@pytest.mark.parametrize(("size", "wanted"), [(1, [3, 4]), (2, [3, 4, 3]), (3, [3, 4, 3, 4])])
def test_ban_on_repeats_ends_a_loop(size, wanted):
    transitions = {BOS: {3: 1}, 3: {4: 0.9, EOS: 0.1}, 4: {3: 0.9, EOS: 0.1}}
    assert len(search(transitions)) == 9
    assert search(transitions, no_repeat=size) == [*wanted, EOS]


def test_report_goes_on_to_its_least_length_and_ends_even_if_every_way_is_banned():
    transitions = {BOS: {3: 1}, 3: {EOS: 1}, EOS: {BOS: 0.9, 3: 0.1}}
    assert search(transitions, (9, 9)) == [3, EOS, BOS]
    assert search(transitions, (9, 9), min_length=3) == [3, EOS, 3, EOS, BOS]
    assert search(transitions, (9, 9), min_length=3, no_repeat=1) == [3, EOS, BOS]
