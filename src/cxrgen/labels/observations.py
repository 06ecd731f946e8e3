"""The 14 CheXpert observations and their values."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NO_FINDING = "No Finding"
OBSERVATIONS = (
    NO_FINDING,
    "Enlarged Cardiomediastinum",
    "Cardiomegaly",
    "Lung Lesion",
    "Lung Opacity",
    "Edema",
    "Consolidation",
    "Pneumonia",
    "Atelectasis",
    "Pneumothorax",
    "Pleural Effusion",
    "Pleural Other",
    "Fracture",
    "Support Devices",
)

# An observation that is not mentioned has no value.
POSITIVE, NEGATIVE, UNCERTAIN = 1, 0, -1
STRENGTH = {None: 0, NEGATIVE: 1, UNCERTAIN: 2, POSITIVE: 3}


def binarize(labels: pd.DataFrame, uncertain_is_positive: bool = True) -> NDArray[np.bool_]:
    """Whether each observation is present, [reports, 14]. Not mentioned counts as absent."""
    present = [POSITIVE, UNCERTAIN] if uncertain_is_positive else [POSITIVE]
    return labels[list(OBSERVATIONS)].isin(present).to_numpy(dtype=bool)
