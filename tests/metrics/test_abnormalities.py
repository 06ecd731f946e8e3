import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from sklearn.metrics import precision_score

from cxrgen.metrics import hrgr
from cxrgen.metrics.hrgr import AbnormalityTerms, abnormality_scores
from cxrgen.metrics.resampling import bootstrap_weights, derangements

LABELS = arrays(bool, (5, 3))
TRAINING = [
    *["Lung and heart look fine. No pneumothorax."] * 5,
    *["Granuloma. Another granuloma. A third granuloma. Cardiomegaly."] * 2,
    "Cardiomegaly. Scoliosis.",
]


def scored(true, written, resamples):
    return abnormality_scores(true, written, bootstrap_weights(len(true), resamples, seed=0))


def test_terms_are_the_findings_of_most_training_reports_not_anatomy_or_what_is_denied(monkeypatch):
    assert AbnormalityTerms(TRAINING).terms == ["Cardiomegaly", "Granuloma", "Scoliosis"]
    monkeypatch.setattr(hrgr, "TERMS", 2)
    terms = AbnormalityTerms(TRAINING)
    stated = terms.stated(["Granuloma. No cardiomegaly.", "", "Cardiomegaly. Scoliosis."])
    assert stated.tolist() == [[False, True], [False, False], [True, False]]


def test_a_worked_case():
    true = np.array([[1, 0, 1], [0, 1, 0], [0, 0, 0], [1, 0, 0]], bool)
    written = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 0], [0, 0, 0]], bool)
    scores = scored(true, written, resamples=5)
    # The first term is right once in three, the second always, and the third is never written.
    assert scores["precision"][0] == pytest.approx((1 / 3 + 1 + 0) / 3)
    assert scores["afp"][0] == pytest.approx((2 / 4 + 0 + 0) / 3)
    moved = [
        precision_score(true, written[order], average="macro", zero_division=0)
        for order in derangements(4, seed=0)
    ]
    assert scores["precision_shuffled"][0] == pytest.approx(np.mean(moved))


@given(LABELS, LABELS)
def test_a_resample_scores_as_its_studies_would(true, written):
    scores = scored(true, written, resamples=2)
    for index, weights in enumerate(bootstrap_weights(5, 2, seed=0)):
        rows = np.repeat(np.arange(5), weights.astype(int))
        again = scored(true[rows], written[rows], resamples=1)
        for name in ("precision", "afp"):
            assert scores[name][index] == pytest.approx(again[name][0])


@pytest.mark.filterwarnings("error")
def test_training_reports_without_findings_give_missing_scores():
    stated = AbnormalityTerms(TRAINING[:1]).stated(["Granuloma.", "Scoliosis."])
    assert np.isnan([*scored(stated, stated, resamples=5).values()]).all()


@pytest.mark.filterwarnings("error")
def test_one_study_has_no_shuffled_score():
    scores = scored(np.ones((1, 2), bool), np.ones((1, 2), bool), resamples=5)
    np.testing.assert_equal(scores, {"precision": [1], "afp": [0], "precision_shuffled": [np.nan]})


def test_finding_with_two_headings_is_one_term():
    reports = ["Left pleural effusion."] * 9 + ["Pleural effusion and cardiomegaly."]
    assert len(AbnormalityTerms(reports).terms) == 2
