import numpy as np
import pytest
from error_rates import Design, many_claims
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cxrgen.metrics.resampling import bootstrap_weights, patient_weights
from cxrgen.metrics.significance import holm, over_patients, over_runs

SMALL = {"studies": 120, "resamples": 200}


def steady(values, resamples=1000):
    """Differences that no resample of patients moves."""
    return np.repeat(np.array(values, float)[:, None], 1 + resamples, axis=1)


def noisy(value, error):
    return np.r_[value, np.random.default_rng(0).normal(value, error, 1000)]


@pytest.mark.parametrize("patients", [list("dcbae"), [None] * 5, ["", "", np.nan, "a", None]])
def test_studies_that_are_each_their_own_patient_are_drawn_as_studies(patients):
    np.testing.assert_array_equal(patient_weights(patients, 30), bootstrap_weights(5, 30, seed=0))


def test_a_patient_is_drawn_with_all_of_their_studies():
    weights = patient_weights(list("abacb"), 30)
    np.testing.assert_array_equal(weights, bootstrap_weights(3, 30, seed=0)[:, [0, 1, 0, 2, 1]])


@pytest.mark.parametrize("values", [[0.1, 0.3], [0.2, 0.25, 0.4], [-1, -2, 0.5, -3, -1]])
def test_where_patients_do_not_matter_the_test_over_seeds_is_students(values):
    test, t = over_runs(steady(values), np.empty((len(values), 0))), stats.ttest_1samp(values, 0)
    assert test.p_value == pytest.approx(t.pvalue, rel=0.01)
    assert (test.low, test.high) == pytest.approx(tuple(t.confidence_interval()), rel=0.01)
    greater = over_runs(steady(values), np.empty((len(values), 0)), one_sided=True)
    expected = stats.ttest_1samp(values, 0, alternative="greater").pvalue
    assert greater.p_value == pytest.approx(expected, rel=0.01)


def test_where_patients_do_not_matter_the_test_over_folds_is_students():
    folds = np.array([0.1, 0.3, 0.2, -0.1, 0.4])
    test = over_runs(steady([folds.mean()]), (folds.sum() - folds)[None] / 4)
    assert test.p_value == pytest.approx(stats.ttest_1samp(folds, 0).pvalue, rel=0.01)


def test_seeds_that_agree_leave_the_interval_of_the_patients():
    test = over_runs(np.array([noisy(0.1, 0.1)] * 2), np.empty((2, 0)))
    assert (test.low, test.high) == pytest.approx((0.1 - 0.196, 0.1 + 0.196), abs=0.01)


@pytest.mark.parametrize("one_sided", [False, True])
def test_equal_systems_tie(one_sided):
    assert over_runs(steady([0, 0]), np.zeros((2, 5)), one_sided) == (0, 0, 0, 1, 1)


def test_holm_on_a_worked_case_where_what_was_not_measured_is_no_claim():
    p = np.array([0.04, 0.01, np.nan, 0.03, 0.005, 0.9])
    np.testing.assert_allclose(holm(p, p), [0.09, 0.04, np.nan, 0.09, 0.025, 0.9])


@given(st.lists(st.floats(0, 1), min_size=1))
def test_holm_keeps_the_order_and_lies_between_the_raw_p_and_bonferronis(values):
    p = np.sort(values)
    corrected = holm(p, p)
    assert (np.diff(corrected) >= 0).all()
    assert ((p <= corrected) & (corrected <= p * len(p))).all()


def test_a_clear_difference_outlasts_the_correction_of_a_large_table_and_a_narrow_one_does_not():
    tests = [over_patients(noisy(value, 1)) for value in [10, 3.95, *[0.1] * 998]]
    raw, tails = np.array([test[3:] for test in tests]).T
    assert list(raw[:2]) == [2 / 1001] * 2
    assert holm(raw, tails)[0] == 2 / 1001
    assert holm(raw, tails)[1] > 0.05


@pytest.mark.parametrize("runs", [{"seeds": 2}, {"folds": 5}], ids=["seeds", "folds"])
def test_luck_of_training_fools_a_test_over_patients_but_not_ours(runs):
    ours, patients_alone, _ = Design(run_noise=0.5, **runs, **SMALL).rates(120).mean(axis=1)
    assert ours < 0.08 < 0.15 < patients_alone


def test_patients_with_several_studies_fool_a_test_over_studies_far_more_than_ours():
    design = Design(studies_each=4, studies=240, resamples=200)
    assert design.rates(150)[0].mean() < 0.12 < 0.2 < design.rates(150, by_study=True)[0].mean()


def test_a_real_gain_is_found_over_noisy_seeds():
    assert Design(seeds=5, run_noise=0.1, gain=1, **SMALL).rates(20)[0].min() >= 0.7


def test_a_table_of_claims_that_are_all_false_seldom_has_a_corrected_one():
    raw, corrected, _ = many_claims(Design(**SMALL), 60, systems=8).any(axis=2).mean(axis=0)
    assert corrected <= 0.12 < 0.3 < raw
