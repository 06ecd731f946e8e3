import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, roc_auc_score

from cxrgen.errors import CxrgenError
from cxrgen.metrics.probabilities import auc_estimates
from cxrgen.metrics.scorer import Scorer

STUDY = st.tuples(st.booleans(), st.sampled_from([0, 0.2, 0.5, 1]), st.integers(0, 3))


def measure(true, probabilities):
    texts = [""] * len(true)
    scorer = Scorer("r2gen", 20, meteor=False)
    return scorer.measure(texts, texts, true, true, probabilities=probabilities)


@given(st.lists(STUDY, min_size=1, max_size=12))
def test_auc_of_a_resample_with_ties_equals_scikit_learns_or_is_missing(studies):
    labels, scores, weights = map(np.array, zip(*studies, strict=True))
    drawn = labels.repeat(weights), scores.repeat(weights)
    expected = roc_auc_score(*drawn) if len(set(drawn[0])) == 2 else np.nan
    np.testing.assert_allclose(auc_estimates(labels, scores, weights[None] * 1.0), [expected])


def test_means_are_scikit_learns_and_auc_leaves_out_an_observation_that_never_occurs():
    random = np.random.default_rng(0)
    probabilities = random.random((50, 14))
    true = random.random((50, 14)) < probabilities
    true[:, 0] = False
    scores = measure(true, probabilities).scores().set_index("metric")["value"]
    assert scores["auc"] == pytest.approx(roc_auc_score(true[:, 1:], probabilities[:, 1:]))
    assert scores["brier"] == pytest.approx(brier_score_loss(true.ravel(), probabilities.ravel()))


def test_calibration_error_on_a_worked_case():
    true, probabilities = np.zeros((6, 14), bool), np.zeros((6, 14))
    true[:, 2], probabilities[:, 2] = [1, 0, 0, 0, 1, 0], [0.21, 0.29, 0.25, 0.25, 1, 0.9]
    # The first four are calibrated. The last two share a bin, and say 0.95 where half are right.
    table = measure(true, probabilities).by_observation()
    assert list(table["ece"][1:3]) == pytest.approx([0, 2 / 6 * 0.45])


def test_a_model_that_leaves_out_an_observation_has_the_others_but_no_mean():
    true, probabilities = np.tile([[True], [False]], 14), np.tile([[0.8], [0.1]], 14)
    probabilities[:, 0] = np.nan
    measurement = measure(true, probabilities)
    np.testing.assert_equal(list(measurement.by_observation()["auc"][:2]), [np.nan, 1])
    assert measurement.scores().set_index("metric")["value"][["auc", "brier"]].isna().all()


def test_logits_are_refused():
    with pytest.raises(CxrgenError, match="between 0 and 1"):
        measure(np.ones((2, 14), bool), np.full((2, 14), -3.0))
