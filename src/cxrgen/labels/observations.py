"""The 14 CheXpert observations, their values, and the tables of labels."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cxrgen.artifacts.parquet import Artifact

NO_FINDING = "No Finding"
NORMAL = "normal"  # The group of studies that have No Finding, and the name of that grouping.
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


def hedges(labels: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether each observation is uncertain, [reports, 14]."""
    return labels[list(OBSERVATIONS)].isin([UNCERTAIN]).to_numpy(dtype=bool)


OBSERVATION_LABELS = Artifact(
    "observations", {"study_id": pa.string(), **dict.fromkeys(OBSERVATIONS, pa.int8())}
)
MESH_LABELS = Artifact("mesh", {"study_id": pa.string(), "mesh": pa.list_(pa.string())})
