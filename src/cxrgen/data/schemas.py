"""The tables that every source gives, whatever its reader."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

FRONTAL, LATERAL = "frontal", "lateral"
SECTIONS = ("findings", "impression", "indication", "comparison")

# A section that a report lacks is the empty string.
STUDIES = Artifact(
    "studies",
    {
        "study_id": pa.string(),
        "patient_id": pa.string(),
        **dict.fromkeys(SECTIONS, pa.string()),
        "mesh_major": pa.list_(pa.string()),
        "mesh_automatic": pa.list_(pa.string()),
    },
)

# Only films whose file was found. `given_view` is empty where the collection does not say.
FILMS = Artifact(
    "films", dict.fromkeys(("study_id", "image_id", "path", "given_view"), pa.string())
)

# Only films whose view is known. One that is not `decoded` may yet prove broken.
VIEWS = Artifact("views", {**FILMS.columns, "view": pa.string(), "decoded": pa.bool_()})

# A manifest's own split, of the studies that have one.
SPLITS = Artifact("splits", {"study_id": pa.string(), "split": pa.string()})

# What a stage left out. `study_id` is missing where the file was too broken to give one.
SET_ASIDE = Artifact(
    "set-aside", {"study_id": pa.string(), "file": pa.string(), "reason": pa.string()}
)
