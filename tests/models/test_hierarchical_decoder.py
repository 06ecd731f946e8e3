from collections import Counter
from itertools import product
from math import log, prod

import builders
import equations
import pytest
import torch

from cxrgen.models.hou.hierarchical_decoder import HierarchicalDecoder
from cxrgen.models.interfaces import Level

pytestmark = pytest.mark.usefixtures("seeded_torch")

# Ragged, with an <unk>, and longer than the limits on generated reports.
REPORTS = [[[3, 4], [5, 6, 7, 2, 3, 4], [6], [7, 7]], [[4]], [[7, 3, 5], [6, 5]]]


def build(scale=1.0, **settings):
    decoder = builders.scrambled(HierarchicalDecoder(builders.blueprint(**settings)), scale)
    # So that reports and sentences end at different lengths.
    with torch.no_grad():
        decoder.sentences.to_stop.bias.zero_()
        decoder.words.to_logits.bias.zero_()[equations.EOS] = 0.5
    return decoder


def test_stop_loss_is_equation_5_with_a_one_at_the_last_sentence():
    decoder, encoding = build(), builders.encoding(3)
    total = 0
    for study, report in enumerate(REPORTS):
        steps = equations.topics(decoder, encoding, study)
        *going_on, last = (next(steps)[1] for _ in report)
        total -= sum(log(1 - stop) for stop in going_on) + log(last)
    assert decoder.losses(encoding, REPORTS)["stop"].item() == pytest.approx(total / 3, rel=1e-5)


def test_word_loss_is_equation_6_over_every_word_and_each_end_of_sentence():
    decoder, encoding = build(), builders.encoding(3)
    total = 0
    for study, report in enumerate(REPORTS):
        steps = equations.topics(decoder, encoding, study)
        for words, (topic, _) in zip(report, steps, strict=False):
            for t, word in enumerate([*words, equations.EOS]):
                total -= log(equations.next_word(decoder, encoding, study, topic, words[:t])[word])
    assert decoder.losses(encoding, REPORTS)["word"].item() == pytest.approx(total / 3, rel=1e-5)


@pytest.mark.parametrize("threshold", [0.5, 0.6])
def test_greedy_reports_are_those_of_algorithms_1_and_2(threshold):
    reports = []
    for _ in range(6):
        decoder, encoding = build(stop_threshold=threshold), builders.encoding(8)
        expected = [equations.greedy_report(decoder, encoding, study) for study in range(8)]
        assert decoder.decode(encoding, sample=False).reports == expected
        reports += expected
    assert {len(report) for report in reports} == {1, 2, 3}
    assert {1, 4} < {len(sentence) for report in reports for sentence in report}


@pytest.mark.parametrize("sample", [True, False])
def test_each_word_and_stop_decision_has_its_log_probability_study_and_sentence(sample):
    decoder, encoding = build(), builders.encoding(20)
    rollout = decoder.decode(encoding, sample)
    decisions, count = rollout.decisions, 0
    for study, report in enumerate(rollout.reports):
        words, stops = equations.decision_probabilities(decoder, encoding, study, report)
        for level, sentences in ((Level.WORD, words), (Level.STOP, stops)):
            for sentence, expected in enumerate(sentences):
                here = (decisions.study == study) & (decisions.sentence == sentence)
                found = decisions.log_probability[here & (decisions.level == level)]
                assert found.tolist() == pytest.approx([log(p) for p in expected], abs=1e-4)
                count += len(expected)
    assert len(decisions.log_probability) == count


def test_reports_are_drawn_as_often_as_their_log_probability_says():
    draws = 20_000
    decoder = build(0.5, vocabulary_size=5, max_sentences=2, max_words=2)
    encoding = builders.encoding(1, copies=draws)
    with torch.no_grad():
        rollout = decoder.decode(encoding, sample=True)
    counts = Counter(map(str, rollout.reports))
    totals = torch.zeros(draws).index_add(
        0, rollout.decisions.study, rollout.decisions.log_probability
    )
    claimed = dict(zip(map(str, rollout.reports), totals.exp().tolist(), strict=True))

    sentences = [list(words) for n in (1, 2) for words in product((3, 4), repeat=n)]
    reports = [list(report) for n in (1, 2) for report in product(sentences, repeat=n)]
    assert set(counts) == set(map(str, reports))
    assert sum(claimed.values()) == pytest.approx(1, abs=1e-5)
    for report in reports:
        words, stops = equations.decision_probabilities(decoder, encoding, 0, report)
        expected = prod(map(prod, [*words, *stops]))
        assert claimed[str(report)] == pytest.approx(expected, rel=1e-4)
        assert counts[str(report)] / draws == pytest.approx(
            expected, abs=4 * (expected / draws) ** 0.5
        )


@pytest.mark.parametrize("sample", [True, False])
def test_no_sentence_is_empty_or_holds_a_special_token_however_likely(sample):
    decoder = build()
    decoder.words.to_logits.bias.data[:3] = 50
    reports = decoder.decode(builders.encoding(10), sample).reports
    sentences = [sentence for report in reports for sentence in report]
    assert all(len(sentence) == 1 and sentence[0] > 2 for sentence in sentences)


def test_decoder_that_never_ends_is_cut_at_the_limits():
    decoder = build()
    decoder.sentences.to_stop.bias.data[0] = -50
    decoder.words.to_logits.bias.data[equations.EOS] = -50
    (report,) = decoder.decode(builders.encoding(1), sample=True).reports
    assert [len(sentence) for sentence in report] == [4, 4, 4]


def test_sampled_log_probabilities_give_every_weight_a_finite_gradient():
    decoder = build()
    decoder.decode(builders.encoding(8), sample=True).decisions.log_probability.sum().backward()
    for name, weight in decoder.named_parameters():
        assert weight.grad.isfinite().all(), name
        assert weight.grad.any(), name
