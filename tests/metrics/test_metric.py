"""What any metric gets by standing in the table."""

import numpy as np
import pytest

from cxrgen.errors import CxrgenError
from cxrgen.metrics.comparisons import compared_scores
from cxrgen.metrics.metric import MeanMetric, Score
from cxrgen.metrics.registry import METRICS
from cxrgen.metrics.scorer import Scorer, compare

LABELS = np.zeros((60, 14), bool)
TEXTS = [f"report {number}" for number in range(60)]


@pytest.fixture
def measure(monkeypatch):
    def with_statistics(found, reports=TEXTS):
        class Mine(MeanMetric):
            scores = (Score("mine", "Mine", "lower"), Score("mine_shuffled", "Mine, shuffled"))

            def statistics(self, references, reports):
                return found

        monkeypatch.setitem(METRICS, "own", Mine)
        scorer = Scorer("r2gen", 50, meteor=False, metrics={"mine": {}})
        return scorer.measure(TEXTS, reports, LABELS, LABELS)

    return with_statistics


def test_a_study_without_a_value_is_left_out_of_the_mean_its_interval_and_its_tests(measure):
    a = measure({"mine": [1, 3, np.nan, 2] * 15})
    b = measure({"mine": [0, 1, np.nan, 2] * 15}, TEXTS[::-1])
    value, low, high = a.scores().set_index("metric").loc["mine"]
    assert 1 <= low < value == 2 < high <= 3
    difference, low, high, _ = compare(a, b).set_index("metric").loc["mine"]
    assert 0 < low < difference == 1 < high < 2
    np.testing.assert_equal(list(a.per_study()["mine"]), [1, 3, np.nan, 2] * 15)


def test_where_lower_is_better_to_beat_the_shuffle_is_to_be_below_it(measure):
    tests = measure({"mine": [1] * 60, "mine_shuffled": [2, 3, 4, 5] * 15}).against_shuffled()
    difference, low, high, p = tests.set_index("metric").loc["mine"]
    assert low < difference == -2.5 < high < 0
    assert p == 1 / 51


def test_a_shuffled_score_is_no_claim_although_it_does_not_say_so(measure):
    described = measure({"mine": [1] * 60, "mine_shuffled": [2] * 60}).described
    assert [score.name for score in compared_scores(described) if "mine" in score.name] == ["mine"]


@pytest.mark.parametrize(
    ("found", "message"),
    [({"mien": [1, 2, 3, 4]}, "'mien', which is not in"), ({"mine": [1]}, r"shape \(1,\), not")],
)
def test_a_metrics_slip_is_named(measure, found, message):
    with pytest.raises(CxrgenError, match=message):
        measure(found)


def test_per_study_values_are_those_of_scoring_each_study_alone():
    references, generated = (
        ["the heart is not large", "no left effusion"],
        ["heart is not large", ""],
    )
    labels, scorer = np.eye(2, 14, dtype=bool), Scorer("r2gen", 5, meteor=False)
    table = scorer.measure(references, generated, labels, labels[[0, 0]]).per_study()
    names = ["bleu_1", "bleu_4", "rouge_l", "f1_example", "contradictions"]
    for i in range(2):
        alone = scorer.measure([references[i]], [generated[i]], labels[[i]], labels[[0]]).scores()
        assert list(table.loc[i, names]) == pytest.approx(
            list(alone.set_index("metric")["value"][names])
        )
