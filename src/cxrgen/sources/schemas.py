"""The tables of a source's studies, whatever its reader."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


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

# A manifest's own split, of the studies that have one.
SPLITS = Artifact("splits", {"study_id": pa.string(), "split": pa.string()})
