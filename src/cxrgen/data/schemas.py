"""The tables that every source gives, whatever its reader."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

FRONTAL, LATERAL = "frontal", "lateral"

# A section that a report lacks is the empty string.
STUDIES = Artifact(
    "studies",
    {
        "study_id": pa.string(),
        "patient_id": pa.string(),
        "findings": pa.string(),
        "impression": pa.string(),
        "indication": pa.string(),
        "comparison": pa.string(),
        "mesh_major": pa.list_(pa.string()),
        "mesh_automatic": pa.list_(pa.string()),
    },
)

# Only films whose file was found.
FILMS = Artifact("films", {"study_id": pa.string(), "image_id": pa.string(), "path": pa.string()})

# Only films whose view is known.
VIEWS = Artifact("views", {**FILMS.columns, "view": pa.string()})

# What a stage left out. `study_id` is missing where the file was too broken to give one.
SET_ASIDE = Artifact(
    "set-aside", {"study_id": pa.string(), "file": pa.string(), "reason": pa.string()}
)
