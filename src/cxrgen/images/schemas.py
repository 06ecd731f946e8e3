"""The tables of a source's films, whatever its reader."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

FRONTAL, LATERAL = "frontal", "lateral"
# A study's columns for what sets each film right: the fields of a Correction, or blank for none.
CORRECTIONS = dict.fromkeys(("frontal_correction", "lateral_correction"), pa.list_(pa.int8()))
# Only films whose file was found. `given_view` is empty where the collection does not say.
FILMS = Artifact(
    "films", dict.fromkeys(("study_id", "image_id", "path", "given_view"), pa.string())
)

# Only films whose view is known. One that is not `decoded` may yet prove broken.
VIEWS = Artifact("views", {**FILMS.columns, "view": pa.string(), "decoded": pa.bool_()})

# What a stage left out. `study_id` is missing where the file was too broken to give one.
SET_ASIDE = Artifact(
    "set-aside", {"study_id": pa.string(), "file": pa.string(), "reason": pa.string()}
)
