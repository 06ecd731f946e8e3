"""The tables that labelling writes."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.labels.observations import OBSERVATIONS

OBSERVATION_LABELS = Artifact(
    "observations", {"study_id": pa.string(), **dict.fromkeys(OBSERVATIONS, pa.int8())}
)
MESH_LABELS = Artifact("mesh", {"study_id": pa.string(), "mesh": pa.list_(pa.string())})
