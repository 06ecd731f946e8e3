"""Training, validation and test splits that share no patient, once or for each fold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from iterstrat.ml_stratifiers import IterativeStratification

from cxrgen.cohorts.settings import SplitSettings
from cxrgen.cohorts.split_file import GivenSplit
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS

# Batch norm, CIDEr and shuffled scores all need two studies.
MIN_STUDIES = 2
SPLITS = ("train", "val", "test")


def split_studies(
    selected: pd.DataFrame, settings: SplitSettings, cohort: str = "NAME"
) -> pd.DataFrame:
    """Add a `split` column."""
    section, shares = f"cohorts.{cohort}", settings.shares
    if not settings.train:
        return _checked(selected.assign(split="test"), f"Relax {section}.selection.", ["test"])
    parts = _stratify(selected, [*shares.values()], np.random.RandomState(settings.seed))
    splits = parts.map(dict(enumerate(shares)))
    _top_up(splits, selected["patient_id"].value_counts(), shares)
    samples = selected.assign(split=selected["patient_id"].map(splits))
    return _checked(samples, f"Raise its share in {section}.split, or relax {section}.selection.")


def split_once(
    selected: pd.DataFrame, settings: SplitSettings, given: GivenSplit | None, cohort: str
) -> pd.DataFrame:
    if given:
        return split_as_given(selected, given, cohort, trains=bool(settings.train))
    return split_studies(selected, settings, cohort)


def split_fold(
    selected: pd.DataFrame, settings: SplitSettings, folds: int, fold: int, cohort: str = "NAME"
) -> pd.DataFrame:
    """Add `split` and `fold` for one round of cross-validation.

    Its validation part is drawn from the next fold, so that no two rounds share one.
    """
    generator = np.random.RandomState(settings.seed)
    tested_in = selected["patient_id"].map(_stratify(selected, [1 / folds] * folds, generator))
    share = min(1, settings.val / (settings.train + settings.val) * (folds - 1))
    following, validates = selected[tested_in == (fold + 1) % folds], []
    if len(following):
        parts = _stratify(following, [1 - share, share], generator)
        splits = parts.map({0: "train", 1: "val"})
        _top_up(splits, following["patient_id"].value_counts(), {"val": 1, "test": 0})
        validates = list(splits.index[(splits == "val") | (share == 1)])
    parts_of = [tested_in == fold, selected["patient_id"].isin(validates)]
    samples = selected.assign(split=np.select(parts_of, ["test", "val"], "train"), fold=fold)
    return _checked(samples, f"Lower cohorts.{cohort}.folds, or relax cohorts.{cohort}.selection.")


def _stratify(
    studies: pd.DataFrame, shares: Sequence[float], generator: np.random.RandomState
) -> "pd.Series[int]":
    """Assign each patient to a part, stratified on the union of their studies' labels."""
    patients = studies.groupby("patient_id")[list(OBSERVATIONS)].any()
    # The stratifier deals patients in the order given, so the order must be random.
    patients = patients.sample(frac=1, random_state=generator)
    parts = IterativeStratification(patients.to_numpy(), np.array(shares), generator)
    return pd.Series(parts, patients.index, dtype=int)


def _top_up(splits: "pd.Series[str]", sizes: "pd.Series[int]", shares: dict[str, float]) -> None:
    """Move training patients to a split that balancing rare labels has left nearly empty."""
    for split in ("val", "test"):
        needed = min(MIN_STUDIES, round(shares[split] * sizes.sum()))
        for patient in splits.index[splits == "train"]:
            if sizes[splits.index[splits == split]].sum() >= needed:
                break
            splits[patient] = split


def split_as_given(
    selected: pd.DataFrame, given: GivenSplit, cohort: str = "NAME", trains: bool = True
) -> pd.DataFrame:
    samples = selected.assign(split=selected["study_id"].map(given.splits))
    splits = samples.drop_duplicates(["patient_id", "split"]).set_index("patient_id")["split"]
    for patient in splits.index[splits.index.duplicated()]:
        raise CxrgenError(
            f"{given.file} puts patient {patient} in both {' and '.join(splits[[patient]])}, "
            "so that scores would not be of unseen patients. Give all of a patient's studies "
            "one split."
        )
    advice = (
        f"Check {given.file} and cohorts.{cohort}.selection, or split at random with {given.undo}. "
        f"To train nothing, set cohorts.{cohort}.split to {{train: 0, val: 0, test: 1}}."
    )
    return _checked(samples, advice, SPLITS if trains else ["test"])


def _checked(samples: pd.DataFrame, advice: str, needed: Sequence[str] = SPLITS) -> pd.DataFrame:
    for split in needed:
        if (count := int((samples["split"] == split).sum())) < MIN_STUDIES:
            raise CxrgenError(
                f"The {split} split would hold {count} of the cohort's {len(samples)} studies, "
                f"and needs at least {MIN_STUDIES}. {advice}"
            )
    return samples
