"""Training, validation and test splits that share no patient."""

import numpy as np
import pandas as pd
from iterstrat.ml_stratifiers import IterativeStratification

from cxrgen.data.settings import SplitSettings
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
    for split in shares:
        # Batch norm, CIDEr and shuffled scores all need two studies.
        if (count := int((samples["split"] == split).sum())) < 2:
            raise CxrgenError(
                f"The {split} split would hold {count} of the cohort's {len(samples)} studies, "
                "and needs at least 2. Select more studies, or change the cohort's split shares."
            )
    return samples
