"""No interval or p-value claims more than its patients hold."""

import math

import numpy as np
import pytest
from few_patients import DESIGNS, error_rates
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import binarize
from cxrgen.metrics.measurement import paired_tests
from cxrgen.metrics.metric import SHUFFLED_SUFFIX
from cxrgen.metrics.resampling import bootstrap_weights, chance_of_order, interval, percentiles
from cxrgen.metrics.scorer import Scorer
from cxrgen.metrics.significance import paired_test

CLEAR, LARGE = "The lungs are clear.", "The heart is enlarged."
ABNORMAL = [LARGE, "There is a small left pleural effusion.", "A nodule lies in the right lung."]
SCORER = Scorer("r2gen", 400, meteor=False)


def measure(references, reports, **options):
    labels = (binarize(builtin_labeler().label_all(side)) for side in (references, reports))
    return SCORER.measure(references, reports, *labels, **options)


def least_p(ours, theirs, suffix="", scores=slice(None)):
    """Of the raw p-values and of those that Holm's correction starts from."""
    tests = paired_tests(ours, theirs, suffix).set_index("metric")
    return tests.loc[scores, ["p_value", "p_tail"]].min(axis=None)


def numbered(text, count):
    return [f"{text} Film {number} of the day." for number in range(count)]


def test_three_perfect_reports_have_six_orders_and_no_interval():
    perfect = measure(ABNORMAL, ABNORMAL)
    assert list(perfect.against_shuffled()["p_value"]) == pytest.approx([1 / 6] * 4)
    assert least_p([perfect], [perfect], SHUFFLED_SUFFIX) == pytest.approx(1 / 6)
    scores = perfect.scores().set_index("metric")
    assert scores.loc["bleu_1":"definite_recall", ["low", "high"]].isna().all(axis=None)


def test_one_abnormal_study_in_twelve_is_found_by_one_order_in_twelve():
    references = [LARGE, *numbered(CLEAR, 11)]
    perfect = measure(references, references)
    assert least_p([perfect], [perfect], SHUFFLED_SUFFIX, ["f1_macro", "finding_f1"]) > 0.083


def test_orders_that_only_swap_equal_reports_are_one():
    assert [chance_of_order(reports) for reports in ("abc", "aab", "aaa")] == pytest.approx(
        [1 / 6, 1 / 3, 1]
    )


@pytest.mark.parametrize("seeds", [1, 3])
@pytest.mark.parametrize(("patients", "studies"), [(2, 1), (5, 1), (4, 20), (8, 1)])
def test_a_few_patients_allow_no_p_below_that_of_all_leaning_one_way(patients, studies, seeds):
    references = numbered(LARGE, patients * studies)
    ids = [str(study // studies) for study in range(len(references))]
    good = measure(references, references, patients=ids)
    bad = measure(references, [CLEAR] * len(references), patients=ids)
    assert least_p([good] * seeds, [bad]) >= 2 / 2**patients


def test_patients_on_whom_two_systems_agree_add_no_certainty():
    references = [*numbered(LARGE, 5), *numbered(CLEAR, 195)]
    good, bad = measure(references, references), measure(references, [CLEAR] * 5 + references[5:])
    assert least_p([good], [bad]) >= 2 / 2**5
    assert paired_tests([good], [bad])["low"].isna().all()


def test_other_words_for_the_same_findings_add_no_certainty_to_clinical_scores():
    references = [*numbered(LARGE, 5), *numbered(CLEAR, 95)]
    good, bad = measure(references, references), measure(references, [CLEAR] * 100)
    assert least_p([good], [bad], scores=["f1_macro", "f1_micro", "finding_f1"]) >= 2 / 2**5
    assert least_p([good], [bad], scores=["rouge_l"]) < 1e-6


@pytest.mark.parametrize(("support", "found"), [(1, 1), (2, 2), (2, 0), (20, 0), (30, 28)])
def test_a_ratio_with_few_hits_or_misses_has_the_exact_binomial_interval(support, found):
    references = [LARGE] * support + [CLEAR] * (200 - support)
    table = measure(references, [LARGE] * found + [CLEAR] * (200 - found)).by_observation()
    row = table.set_index("observation").loc["Cardiomegaly"]
    exact = np.array(stats.binomtest(found, support).proportion_ci())
    assert [row["recall_low"], row["recall_high"]] == pytest.approx(exact)
    assert [row["f1_low"], row["f1_high"]] == pytest.approx(2 * exact / (1 + exact))


def test_many_studies_of_one_patient_count_once_in_an_exact_interval():
    references, patients = [LARGE] * 20 + [CLEAR] * 60, ["a"] * 20 + [None] * 60
    table = measure(references, references, patients=patients).by_observation()
    assert table.set_index("observation").loc["Cardiomegaly", "recall_low"] == pytest.approx(0.025)


def test_no_contradiction_in_a_hundred_reports_does_not_show_that_there_are_none():
    scores = measure([CLEAR] * 100, [CLEAR] * 100).scores().set_index("metric")
    assert list(scores.loc["contradictions"]) == pytest.approx([0, 0, 0.0362], abs=1e-4)
    assert not (scores["low"] == scores["high"]).any()


def with_probabilities(true):
    probabilities = np.random.default_rng(0).random(true.shape) * 0.7 + 0.3 * true
    return SCORER.measure(*[[""] * len(true)] * 2, true, true, probabilities=probabilities)


@pytest.mark.parametrize("positives", [1, 2, 9, 199])
def test_an_auc_of_few_positives_or_negatives_has_no_interval_and_a_bounded_p(positives):
    true = np.zeros((200, 14), bool)
    true[:positives, 2] = True
    measured = with_probabilities(true)
    row, mean = measured.by_observation().iloc[2], measured.scores().set_index("metric").loc["auc"]
    assert row["auc"] == mean["value"] > 0
    assert np.isnan([row["auc_low"], row["brier_low"], row["ece_low"], mean["low"]]).all()
    rarer = min(positives, 200 - positives)
    assert least_p([measured], [measured], SHUFFLED_SUFFIX, ["auc"]) >= 1 / 2**rarer


def test_a_mean_auc_is_as_unsure_as_its_rarest_observation_makes_it():
    true = np.zeros((400, 14), bool)
    true[:200, 0] = true[0, 1] = True
    _, low, high = with_probabilities(true).scores().set_index("metric").loc["auc"]
    assert high - low > 0.25


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(-3, 9), min_size=2, max_size=60), st.booleans())
def test_no_test_is_surer_than_the_signs_of_its_patients(gains, one_sided):
    gains, patients = np.array(gains), np.arange(len(gains))
    weights = bootstrap_weights(len(gains), 200, seed=0)
    means = (weights @ gains / len(gains))[None]
    test = paired_test(means, 0 * means, patients, patients[gains != 0], one_sided=one_sided)
    least = min(1, (1 if one_sided else 2) / 2 ** np.count_nonzero(gains))
    assert least <= test.p_tail <= test.p_value <= 1
    assert math.isnan(test.low) or test.low <= test.difference <= test.high > test.low


def test_an_interval_is_missing_widened_or_as_it_is_by_the_number_of_patients():
    estimates = np.r_[0, np.random.default_rng(0).normal(size=1000)]
    few, some, many = (interval(estimates, np.arange(count)) for count in (9, 10, 50))
    assert np.isnan(few).all()
    assert some[0] < many[0] < many[1] < some[1]
    assert many == percentiles(estimates)
    assert np.isnan(interval(estimates, np.r_[np.zeros(500, int), np.arange(60)])).all()
    assert np.isnan(interval(np.r_[5, estimates[1:]])).all()


@pytest.mark.parametrize("patients", [3, 8])
@pytest.mark.parametrize("design", [name for name in DESIGNS if "skewed" not in name])
def test_few_patients_are_seldom_misjudged(design, patients):
    _, ours = error_rates(design, patients, trials=150)
    assert math.isnan(ours) or ours < 0.08


def test_reasoning_is_no_part_of_any_score():
    plain = measure(ABNORMAL, ABNORMAL)
    thought = [f"<think>Step {n}: no edema? Edema.</think>{t}" for n, t in enumerate(ABNORMAL)]
    reasoned = measure(ABNORMAL, thought)
    assert reasoned.scores().equals(plain.scores())
    assert reasoned.per_study().equals(plain.per_study())
    assert list(reasoned.reports.texts) == ABNORMAL
