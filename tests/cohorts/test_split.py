import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st

from cxrgen.cohorts.settings import SplitSettings
from cxrgen.cohorts.split import split_fold, split_studies
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS


def cohort(studies_per_patient, seed=0):
    patients = np.repeat(np.arange(len(studies_per_patient)), studies_per_patient)
    labels = np.random.default_rng(seed).random((len(patients), 14)) < np.geomspace(0.5, 0.02, 14)
    table = pd.DataFrame(labels, columns=list(OBSERVATIONS))
    return table.assign(study_id=[f"S{i}" for i in table.index], patient_id=patients.astype(str))


@given(sizes=st.lists(st.integers(1, 5), min_size=50, max_size=90), seed=st.integers(0, 2**32 - 1))
def test_every_study_is_dealt_and_no_patient_is_in_two_splits(sizes, seed):
    selected = cohort(sizes, seed)
    samples = split_studies(selected, SplitSettings(seed=seed))
    pd.testing.assert_frame_equal(samples.drop(columns="split"), selected)
    assert set(samples["split"]) == {"train", "val", "test"}
    assert samples.groupby("patient_id")["split"].nunique().max() == 1


@pytest.mark.parametrize(
    ("settings", "shares"),
    [({}, [0.7, 0.1, 0.2]), ({"train": 2, "val": 1, "test": 1}, [0.5, 0.25, 0.25])],
)
def test_studies_and_each_of_the_14_labels_are_dealt_in_the_shares_asked_for(settings, shares):
    selected = cohort([1] * 1000)
    samples = split_studies(selected, SplitSettings(**settings))
    for split, share in zip(("train", "val", "test"), shares, strict=True):
        part = samples[samples["split"] == split]
        assert len(part) == pytest.approx(1000 * share, abs=15)
        expected = share * selected[list(OBSERVATIONS)].sum()
        assert list(part[list(OBSERVATIONS)].sum()) == pytest.approx(list(expected), abs=2)


def test_split_depends_on_the_seed_and_not_on_the_order_of_studies():
    selected = cohort([1] * 100)

    def splits(table, seed):
        return (
            split_studies(table, SplitSettings(seed=seed)).set_index("study_id")["split"].to_dict()
        )

    assert splits(selected, 0) == splits(selected[::-1], 0) != splits(selected, 1)


@given(count=st.integers(16, 30), seed=st.integers(0, 2**32 - 1))
def test_small_cohort_gets_two_studies_in_each_split_whose_share_allows_it(count, seed):
    samples = split_studies(cohort([1] * count, seed), SplitSettings(seed=seed))
    assert min((samples["split"] == split).sum() for split in ("train", "val", "test")) >= 2


def test_cohort_too_small_to_split_is_refused():
    with pytest.raises(CxrgenError, match=r"split would hold [01] of the cohort's 5 studies"):
        split_studies(cohort([1] * 5), SplitSettings())


@given(
    sizes=st.lists(st.integers(1, 4), min_size=60, max_size=80),
    folds=st.sampled_from([2, 3, 5, 10]),
    seed=st.integers(0, 2**32 - 1),
)
@limits(max_examples=12)
def test_folds_test_each_study_once_and_no_fold_has_a_patient_in_two_splits(sizes, folds, seed):
    selected = cohort(sizes, seed)
    rounds = [split_fold(selected, SplitSettings(seed=seed), folds, k) for k in range(folds)]
    for samples in rounds:
        assert set(samples["split"]) == {"train", "val", "test"}
        assert samples.groupby("patient_id")["split"].nunique().max() == 1
    pooled = pd.concat(rounds)
    assert sorted(pooled.query("split == 'test'")["study_id"]) == sorted(selected["study_id"])
    assert pooled.query("split == 'val'")["study_id"].is_unique


def test_five_folds_are_stratified_and_each_has_the_usual_shares():
    selected = cohort([1] * 1000)
    rarest = OBSERVATIONS[-1]
    for fold in range(5):
        samples = split_fold(selected, SplitSettings(), 5, fold)
        shares = samples["split"].value_counts(normalize=True).to_dict()
        assert shares == pytest.approx({"train": 0.7, "val": 0.1, "test": 0.2}, abs=0.025)
        assert abs(samples.query("split == 'test'")[rarest].sum() - selected[rarest].sum() / 5) <= 1


def test_more_folds_than_a_cohort_can_fill_are_refused_by_the_settings_name():
    with pytest.raises(CxrgenError, match=r"Lower cohorts\.own\.folds"):
        split_fold(cohort([1] * 6), SplitSettings(), 20, 19, "own")


def test_no_training_share_tests_every_study():
    samples = split_studies(cohort([1, 2, 3]), SplitSettings(train=0, val=0, test=1))
    assert list(samples["split"]) == ["test"] * 6
