"""Training, validation and test splits that share no patient."""

from pathlib import Path

import numpy as np
import pandas as pd
from iterstrat.ml_stratifiers import IterativeStratification

from cxrgen.data.settings import SplitSettings
from cxrgen.data.split_file import read_split_file
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS


def split_studies(selected: pd.DataFrame, settings: SplitSettings) -> pd.DataFrame:
    """Add a `split` column. Patients are stratified on the union of their studies' labels."""
    generator = np.random.RandomState(settings.seed)
    patients = selected.groupby("patient_id")[list(OBSERVATIONS)].any()
    # The stratifier deals patients in the order given, so the order must be random.
    patients = patients.sample(frac=1, random_state=generator)
    shares = settings.shares
    folds = IterativeStratification(patients.to_numpy(), np.array([*shares.values()]), generator)
    split_of_patient = dict(zip(patients.index, np.array([*shares])[folds], strict=True))
    samples = selected.assign(split=selected["patient_id"].map(split_of_patient))
    _require_studies(samples, "Select more studies, or change the cohort's split shares.")
    return samples


def split_as_given(selected: pd.DataFrame, split_file: Path) -> pd.DataFrame:
    samples = selected.assign(split=selected["study_id"].map(read_split_file(split_file)))
    splits_of_patient = samples.groupby("patient_id")["split"].unique()
    for patient, splits in splits_of_patient[splits_of_patient.map(len) > 1].items():
        raise CxrgenError(
            f"{split_file} puts patient {patient} in both {' and '.join(splits)}, so that scores "
            "would not be of unseen patients. Give all of a patient's studies one split."
        )
    _require_studies(samples, f"Check {split_file}.")
    return samples


def _require_studies(samples: pd.DataFrame, advice: str) -> None:
    for split in ("train", "val", "test"):
        # Batch norm, CIDEr and shuffled scores all need two studies.
        if (count := int((samples["split"] == split).sum())) < 2:
            raise CxrgenError(
                f"The {split} split would hold {count} of the cohort's {len(samples)} studies, "
                f"and needs at least 2. {advice}"
            )
