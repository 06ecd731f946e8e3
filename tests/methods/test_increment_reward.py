import builders
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider_scorer import CiderScorer

from cxrgen.methods.reinforced.rewards import IncrementReward
from cxrgen.models.interfaces import Decisions, Level, Rollout

CORPUS = ["Heart large. Lungs clear.", "Lungs hazy. Tube.", "Tube clear.", "Large tube."]
SAMPLED, GREEDY = "Heart large tube. Lungs clear. Tube.", "Large. Lungs."


def build(**entry):
    setup = builders.reward_setup(reward="cider-increments", **entry)
    return IncrementReward(builders.system(), setup, CORPUS)


def cider(text, reference=CORPUS[0]):
    """pycocoevalcap's, with the document frequencies of the corpus."""

    def tokens(text):
        return text.lower().replace(".", " .")

    corpus, pair = CiderScorer(), CiderScorer()
    for report in CORPUS:
        corpus += (tokens(report), [tokens(report)])
        pair += (tokens(text), [tokens(reference)])
    corpus.compute_doc_freq()
    pair.document_frequency = corpus.document_frequency
    return pair.compute_cider()[0]


def advantages(reward, places):
    """Of decisions at (level, sentence, word) in the second study of a batch."""
    level, sentence, word = torch.tensor(places).T
    decisions = Decisions(torch.zeros(len(places)), torch.ones_like(level), sentence, level, word)
    real, sampled, greedy = (
        [builders.VOCABULARY.encode(text) for text in ("Tube.", second)]
        for second in (CORPUS[0], SAMPLED, GREEDY)
    )
    values, _ = reward.advantages(builders.batch(real), Rollout(sampled, decisions), greedy)
    return values.tolist()


def sentence_gains():
    one, two, three = map(cider, ["Heart large tube.", "Heart large tube. Lungs clear.", SAMPLED])
    assert 0 < one < two > three
    return one, two - one, three - two


@pytest.mark.parametrize("discount", [0, 0.5, 1])
def test_policy_earns_what_its_sentence_and_the_discounted_later_ones_add(discount):
    a, b, c = sentence_gains()
    reward = build(discount=discount, greedy_baseline=False)
    expected = [a + discount * b + discount**2 * c, b + discount * c, c]
    assert advantages(reward, [(Level.TEMPLATE, i, 0) for i in range(3)]) == pytest.approx(expected)


def test_going_on_earns_what_the_later_sentences_add_and_stopping_earns_nothing():
    _, b, c = sentence_gains()
    reward = build(discount=0.5, greedy_baseline=False)
    found = advantages(reward, [(Level.STOP, i, 0) for i in range(3)])
    assert found == pytest.approx([b + 0.5 * c, c, 0])


def test_word_earns_discounted_gains_against_the_true_sentence_in_its_position():
    one, two, ended = (
        cider(text, "Lungs clear.") for text in ("Lungs", "Lungs clear", "Lungs clear.")
    )
    a, b, c = one, two - one, ended - two
    reward = build(discount=0.5, greedy_baseline=False)
    found = advantages(reward, [(Level.WORD, 1, i) for i in range(3)])
    assert found == pytest.approx([a + 0.5 * b + 0.25 * c, b + 0.5 * c, c])
    assert min(found) > 0


def test_words_of_a_sentence_past_the_references_last_earn_nothing():
    assert advantages(build(), [(Level.WORD, 2, 0), (Level.WORD, 2, 1)]) == [0, 0]


def test_baseline_is_the_greedy_reports_return_at_the_same_place():
    places = [(Level.TEMPLATE, 0, 0), (Level.WORD, 1, 0), (Level.TEMPLATE, 2, 0)]
    expected = [
        cider(SAMPLED) - cider(GREEDY),
        cider("Lungs clear.", "Lungs clear.") - cider("Lungs.", "Lungs clear."),
        sentence_gains()[2],  # The greedy report has ended by then.
    ]
    assert advantages(build(discount=1), places) == pytest.approx(expected)


@pytest.fixture(scope="module")
def undiscounted():
    return build(discount=1)


SENTENCES = st.lists(st.integers(3, 7), min_size=1, max_size=4)


@given(report=st.lists(SENTENCES, min_size=1, max_size=4))
def test_undiscounted_gains_add_up_to_the_reports_cider(undiscounted, report):
    text = builders.VOCABULARY.decode(report)
    returns, total = undiscounted.returns(report, CORPUS[1])
    expected = cider(text, CORPUS[1])
    assert [returns[Level.TEMPLATE, 0, 0], total] == pytest.approx([expected] * 2, abs=1e-9)
