"""The tables that describe a cohort."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact, add_blank
from cxrgen.images.schemas import CORRECTIONS
from cxrgen.labels.observations import OBSERVATIONS

# The indication is empty unless the cohort's `context` asks for it.
_CONTEXT = {"indication": pa.string()}
SELECTED = Artifact(
    "selected",
    {
        "study_id": pa.string(),
        "patient_id": pa.string(),
        "findings": pa.string(),  # The cohort's target, whichever section that is.
        **_CONTEXT,
        "frontal": pa.string(),
        "lateral": pa.string(),
        **CORRECTIONS,
        "image_row": pa.int64(),  # The study's place in the cohort's arrays of films and features.
        **dict.fromkeys(OBSERVATIONS, pa.bool_()),
        "mesh": pa.list_(pa.string()),
    },
    migrations=[add_blank(_CONTEXT), add_blank(CORRECTIONS)],
    optional=_CONTEXT | CORRECTIONS,
    empty_as_blank=_CONTEXT,
)
# The round of cross-validation that the table belongs to. Without folds it is blank.
_FOLD = {"fold": pa.int64()}
# The source of a study that the cohort trains on from elsewhere. It is blank for its own.
_SOURCE = {"source": pa.string()}
ADDED = Artifact(
    "added",
    {**SELECTED.columns, **_SOURCE},
    optional=_CONTEXT | CORRECTIONS | _SOURCE,
    empty_as_blank=_CONTEXT,
)
# The `split` of a training study that has no report. Only what reads the film learns from it.
LABELS_ONLY = "train-labels"
SAMPLES = Artifact(
    "samples",
    {**SELECTED.columns, "split": pa.string(), **_FOLD, **_SOURCE},
    migrations=[add_blank(_FOLD), add_blank(_CONTEXT), add_blank(CORRECTIONS), add_blank(_SOURCE)],
    optional=_FOLD | _CONTEXT | CORRECTIONS | _SOURCE,
    empty_as_blank=_CONTEXT,
)
FUNNEL = Artifact("funnel", {"step": pa.string(), "removed": pa.int64(), "remaining": pa.int64()})
EXCLUDED = Artifact("excluded", {"study_id": pa.string(), "step": pa.string()})
MESH_TERMS = Artifact("mesh-terms", {"term": pa.string(), "count": pa.int64()})
# The MLC's probabilities for a study: the 14 observations, then the cohort's MeSH terms.
# Decoders read `probabilities`. `unweighted` has the loss's class weights taken out, for people.
CONCEPTS = Artifact(
    "concepts",
    {
        "study_id": pa.string(),
        "probabilities": pa.list_(pa.float32()),
        "unweighted": pa.list_(pa.float32()),
    },
)
