"""Training, validation and test splits that share no patient."""

import numpy as np
import pandas as pd
from iterstrat.ml_stratifiers import IterativeStratification

from cxrgen.cohorts.settings import SplitSettings
from cxrgen.cohorts.split_file import GivenSplit
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS

# Batch norm, CIDEr and shuffled scores all need two studies.
MIN_STUDIES = 2


def split_studies(
    selected: pd.DataFrame, settings: SplitSettings, cohort: str = "NAME"
) -> pd.DataFrame:
    """Add a `split` column. Patients are stratified on the union of their studies' labels."""
    generator = np.random.RandomState(settings.seed)
    patients = selected.groupby("patient_id")[list(OBSERVATIONS)].any()
    # The stratifier deals patients in the order given, so the order must be random.
    patients = patients.sample(frac=1, random_state=generator)
    shares = settings.shares
    folds = IterativeStratification(patients.to_numpy(), np.array([*shares.values()]), generator)
    splits = pd.Series(np.array([*shares])[folds], patients.index)
    _top_up(splits, selected["patient_id"].value_counts(), shares)
    samples = selected.assign(split=selected["patient_id"].map(splits))
    section = f"cohorts.{cohort}"
    _require_studies(samples, f"Raise its share in {section}.split, or relax {section}.selection.")
    return samples


def _top_up(splits: "pd.Series[str]", sizes: "pd.Series[int]", shares: dict[str, float]) -> None:
    """In a small cohort, balancing rare labels can leave a split short of what its share allows."""
    for split in ("val", "test"):
        needed = min(MIN_STUDIES, round(shares[split] * sizes.sum()))
        for patient in splits.index[splits == "train"]:
            if sizes[splits.index[splits == split]].sum() >= needed:
                break
            splits[patient] = split


def split_as_given(selected: pd.DataFrame, given: GivenSplit, cohort: str = "NAME") -> pd.DataFrame:
    samples = selected.assign(split=selected["study_id"].map(given.splits))
    splits = samples.drop_duplicates(["patient_id", "split"]).set_index("patient_id")["split"]
    for patient in splits.index[splits.index.duplicated()]:
        raise CxrgenError(
            f"{given.file} puts patient {patient} in both {' and '.join(splits[[patient]])}, "
            "so that scores would not be of unseen patients. Give all of a patient's studies "
            "one split."
        )
    _require_studies(
        samples,
        f"Check {given.file} and cohorts.{cohort}.selection, or split at random with {given.undo}.",
    )
    return samples


def _require_studies(samples: pd.DataFrame, advice: str) -> None:
    for split in ("train", "val", "test"):
        if (count := int((samples["split"] == split).sum())) < MIN_STUDIES:
            raise CxrgenError(
                f"The {split} split would hold {count} of the cohort's {len(samples)} studies, "
                f"and needs at least {MIN_STUDIES}. {advice}"
            )
