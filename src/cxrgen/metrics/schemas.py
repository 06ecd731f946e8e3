"""The tables that generating and scoring write."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact

_RUN = {"system": pa.string(), "seed": pa.int64()}
_INTERVAL = {"low": pa.float64(), "high": pa.float64()}

REPORTS = Artifact(
    "reports", {"study_id": pa.string(), "reference": pa.string(), "generated": pa.string()}
)
SCORES = Artifact("scores", {**_RUN, "metric": pa.string(), "value": pa.float64(), **_INTERVAL})
OBSERVATION_SCORES = Artifact(
    "observation-scores",
    {
        **_RUN,
        "observation": pa.string(),
        "support": pa.int64(),
        "predicted": pa.int64(),
        **dict.fromkeys(("proportion", "precision", "recall", "f1"), pa.float64()),
    },
)
# `against` is another system, or SHUFFLED for the system's own reports moved among studies.
COMPARISONS = Artifact(
    "comparisons",
    {
        **_RUN,
        "against": pa.string(),
        "metric": pa.string(),
        "difference": pa.float64(),
        **_INTERVAL,
        "p_value": pa.float64(),
    },
)
SHUFFLED = "its reports, shuffled"
# One row: how the scores beside it were made.
SCORING = Artifact(
    "scoring", {"tokens": pa.string(), "labeler": pa.string(), "studies": pa.int64()}
)
