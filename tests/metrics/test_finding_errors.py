"""The scores that need findings, and the cheap tricks that they must not reward."""

import math

import numpy as np
import pytest
from cheap_tricks import REAL, REWARD, trick_scores
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from cxrgen.labels.comparisons import is_comparison
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import binarize, hedges
from cxrgen.metrics.finding_errors import outcomes
from cxrgen.metrics.findings import finding_f1
from cxrgen.metrics.language.overlap import rexrank_bleu
from cxrgen.metrics.scorer import Scorer

CLEAR = "The lungs are clear."


def scores(references, reports):
    labels = [builtin_labeler().label_all(side) for side in (references, reports)]
    with Scorer("r2gen", 20, meteor=False) as scorer:
        found = scorer.measure(
            references, reports, *map(binarize, labels), hedged=tuple(map(hedges, labels))
        )
    return found.scores().set_index("metric")["value"]


@pytest.mark.parametrize(
    ("reference", "report", "expected"),
    [
        ("Left effusion.", "Possible effusion.", {"effusion": "right"}),
        ("Left effusion.", "Right effusion.", {"effusion": "wrong_side"}),
        ("Bilateral effusions.", "Right effusion.", {"effusion": "wrong_side"}),
        ("Left effusion.", "Left effusion. Right effusion.", {"effusion": "wrong_side"}),
        ("Clear lungs. A nodule.", "A nodule. No nodule.", {"nodule": "contradicted"}),
        ("Small left effusion.", "Large left effusion.", {"effusion": "wrong_size"}),
        ("Left effusion.", "A nodule.", {"effusion": "missed", "nodule": "invented"}),
        ("Left effusion.", "", {"effusion": "missed"}),
        ("Left effusion.", "Left effusion. No effusion.", {"effusion": "contradicted"}),
        ("Lorem ipsum dolor.", "Left effusion.", {}),
    ],
)
def test_outcome_of_each_finding(reference, report, expected):
    assert outcomes(read_findings(reference), read_findings(report)) == expected


@pytest.mark.parametrize(
    ("stated", "denial"),
    [
        ("There is a pneumothorax.", "There is no pneumothorax."),
        ("Possible left effusion.", "No effusions."),
        ("Possible left effusion.", "No left effusion."),
        ("Right calcified granuloma.", "No right calcified granuloma."),
        ("Calcified granuloma.", "The lungs are free of granuloma."),
        ("There is a hiatal hernia.", "No hiatal hernia is seen."),
        ("Calcified granuloma.", "No granuloma or mass."),
        ("The heart is enlarged.", "The heart size is normal."),
        ("Right lower lobe consolidation.", CLEAR),
    ],
)
def test_finding_that_is_also_denied_earns_less_than_silence(stated, denial):
    for both in (f"{stated} {denial}", f"{denial} {stated}"):
        assert finding_f1(stated, both) < finding_f1(stated, "Normal.")
        assert finding_f1(both, both) == finding_f1(both, stated) == 1
    found = scores([stated], [both])
    assert found["finding_f1_pooled"] == found["definite_recall"] == 0


@pytest.mark.parametrize(
    "report",
    [
        "Left effusion. No right effusion.",
        "Left effusion and right atelectasis. No right effusion.",
        "Small effusion. No large effusion.",
        "A nodule in the left lung. No other nodules.",
        "Old rib fracture. No acute fracture.",
        "Left hiatal hernia. No change in the hiatal hernia.",
    ],
)
def test_limited_denial_contradicts_nothing(report):
    assert read_findings(report).findings
    assert not read_findings(report).contradicted


def test_pooled_f1_counts_all_studies_findings_together_and_gives_silence_nothing():
    references = ["Left effusion. Cardiomegaly.", "Left nodule.", *[CLEAR] * 8]
    reports = ["Left effusion.", "Right nodule.", "Possible edema.", *[CLEAR] * 7]
    assert scores(references, reports)["finding_f1_pooled"] == pytest.approx(2 * 1.5 / (3 + 3))
    silent = scores(references, ["Normal."] * 10)
    assert (silent["finding_f1_pooled"], silent["finding_f1"] > 0.8) == (0, True)
    assert math.isnan(scores([CLEAR] * 2, [CLEAR] * 2)["finding_f1_pooled"])


def test_hedges_are_shown_as_positive_and_as_negative():
    found = scores(["Edema.", "Cardiomegaly."], ["Possible edema.", "Cardiomegaly."])
    assert found["f1_macro_hedges_positive"] == found["f1_macro"] == pytest.approx(2 / 14)
    assert found["f1_macro_hedges_negative"] == pytest.approx(1 / 14)
    assert found["f1_micro_hedges_negative"] == pytest.approx(2 / 3)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_weighted_f1_is_scikit_learns(seed):
    true, stated = np.random.default_rng(seed).random((2, 9, 14)) < 0.2
    with Scorer("r2gen", 2, meteor=False, skip=["findings", "cider"]) as scorer:
        found = scorer.measure([CLEAR] * 9, [CLEAR] * 9, true, stated).estimates["f1_weighted"][0]
    assert found == pytest.approx(f1_score(true, stated, average="weighted", zero_division=0))


@pytest.mark.parametrize(
    ("reference", "report", "expected"),
    [
        ("The lungs are clear.", "the lungs  are CLEAR .", 1),
        ("The lungs are clear.", "Heart normal", 0),
        ("The lungs are clear.", "", 0),
        ("a b c d", "a c x y", math.sqrt(2 / 4 * 0.1 / 3)),
        ("a b c d", "a b", math.exp(1 - 4 / 2)),
        ("a b", "a a a b", math.sqrt(2 / 4 * 1 / 3)),
        ("a, b", "a b", math.sqrt(1 / 2 * 0.1)),
    ],
)
def test_rexrank_bleu(reference, report, expected):
    assert rexrank_bleu(reference, report) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("sentence", "compares"),
    [
        ("The effusion is unchanged.", True),
        ("Compared to the prior study, the heart is larger.", True),
        ("No new opacity.", True),
        ("The nodule has increased in size.", True),
        ("The drain has been removed.", True),
        ("Interval improvement of the edema.", True),
        ("Increasing left effusion.", True),
        ("The effusion is larger.", True),
        ("Similar appearance of the chest.", True),
        ("More opacity compared to the exam of 2010.", True),
        ("The nodule is stable; CT would be helpful.", True),
        ("Correlate with prior imaging.", False),
        ("Persistent left SVC.", False),
        ("The left hilum is larger than the right.", False),
        ("Sequelae of prior granulomatous disease.", False),
        ("Increased interstitial markings.", False),
        ("Degenerative changes of the spine.", False),
        ("No prior films are available for comparison.", False),
        ("Short interval follow-up is advised to ensure resolution of the opacity.", False),
        ("Comparison with prior films would be helpful.", False),
    ],
)
def test_sentence_that_speaks_of_an_earlier_film(sentence, compares):
    assert is_comparison(sentence) == compares


def test_comparison_is_invented_only_where_the_reference_makes_none():
    references = ["Cardiomegaly.", "Cardiomegaly is unchanged.", "Stable edema.", CLEAR]
    reports = ["Stable cardiomegaly.", "Stable cardiomegaly.", "Edema.", CLEAR]
    assert scores(references, reports)["invented_comparisons"] == 1 / 4


def test_no_cheap_trick_reaches_a_weak_reader_in_the_pooled_f1_or_the_reward():
    found = ["Cardiomegaly.", "Left effusion.", "A nodule.", "Atelectasis.", "Pulmonary edema."]
    references, weak = [*found * 2, *[CLEAR] * 15], [*found[:3], *[CLEAR] * 19, *found[:3]]
    table = trick_scores(references, weak, only=["findings"]).loc[["finding_f1_pooled", REWARD]]
    assert (table.pop(REAL) > table.max(axis=1)).all()
    assert table.loc["finding_f1_pooled", "states and denies everything"] == 0
