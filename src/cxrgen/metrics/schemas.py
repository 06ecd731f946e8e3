"""The tables that generating and scoring write."""

from collections.abc import Mapping

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact, add_blank
from cxrgen.metrics.finding_errors import OUTCOMES

RETRIEVED, GENERATED = "retrieved", "generated"
SHUFFLED = "its reports, shuffled"

_Columns = Mapping[str, pa.DataType]
_RUN = {"system": pa.string(), "seed": pa.int64()}
_INTERVAL = {"low": pa.float64(), "high": pa.float64()}
_SCORE = {
    **dict.fromkeys(("name", "heading", "better", "table", "note"), pa.string()),
    **dict.fromkeys(("compared", "count"), pa.bool_()),
}
_ERRORS = {"system": pa.string(), "finding": pa.string(), **dict.fromkeys(OUTCOMES, pa.float64())}
_GROUP_SCORE = {
    **_RUN,
    **dict.fromkeys(("column", "group", "metric"), pa.string()),
    **dict.fromkeys(("studies", "patients"), pa.int64()),
    "value": pa.float64(),
    **_INTERVAL,
}


def _versioned(kind: str, first: _Columns, *added: _Columns) -> Artifact:
    """A table with the columns of version 1, and those that each later version added."""
    optional = {name: column for columns in added for name, column in columns.items()}
    return Artifact(kind, {**first, **optional}, list(map(add_blank, added)), optional)


def _estimates(*names: str) -> _Columns:
    return {f"{name}{end}": pa.float64() for name in names for end in ("", "_low", "_high")}


# The file's notes are warnings about its reports.
REPORTS = _versioned(
    "reports",
    {
        "study_id": pa.string(),
        "reference": pa.string(),  # Empty where a collection has labels alone.
        "generated": pa.string(),
        "sentences": pa.list_(pa.string()),
        "origins": pa.list_(pa.string()),  # For each sentence, RETRIEVED or GENERATED.
    },
    {
        "patient_id": pa.string(),
        "fold": pa.int64(),  # Under cross-validation, the fold whose model wrote the report.
        "probabilities": pa.list_(pa.float32()),  # Of the 14 observations, if the model gives them.
    },
    # JSON, by stated finding: its `probability`, whether it is `hedged`, and its `map`.
    {"evidence": pa.string()},
    {"not_assessed": pa.list_(pa.string())},  # Grave findings that the model cannot see.
)
SCORES = Artifact("scores", {**_RUN, "metric": pa.string(), "value": pa.float64(), **_INTERVAL})
OBSERVATION_SCORES = _versioned(
    "observation-scores",
    {
        **_RUN,
        "observation": pa.string(),
        "support": pa.int64(),  # Blank for an observation that the collection does not label.
        "predicted": pa.int64(),
        "proportion": pa.float64(),
        **_estimates("precision", "recall", "f1"),
    },
    _estimates("auc", "brier", "ece"),
)
# With several seeds or folds, a row without a seed is the test over all of those runs.
COMPARISONS = _versioned(
    "comparisons",
    {
        **_RUN,
        "against": pa.string(),  # Another system, the references, or SHUFFLED.
        "metric": pa.string(),
        "difference": pa.float64(),
        **_INTERVAL,
        "p_value": pa.float64(),
    },
    {"p_holm": pa.float64()},  # Only the tests that the correction covers have it.
    {"p_tail": pa.float64()},  # As in PairedTest, so that other claims can be corrected.
)
# Its one row says how the scores beside it were made. Evaluation explains the columns.
SCORING = _versioned(
    "scoring",
    {"tokens": pa.string(), "labeler": pa.string(), "studies": pa.int64()},
    {
        "patients": pa.int64(),
        "folds": pa.int64(),
        "reference_texts": pa.bool_(),
        "described": pa.list_(pa.struct(_SCORE)),  # So that tables need not load a plug-in.
        "warnings": pa.list_(pa.struct({**_RUN, "text": pa.string()})),
    },
    {"unfitted": pa.list_(pa.string())},
    {"readings": pa.list_(pa.string())},
    {
        "primary": pa.list_(pa.string()),
        "leads": pa.list_(pa.struct({"metric": pa.string(), "system": pa.string()})),
        "errors": pa.list_(pa.struct(_ERRORS)),
        "groups": pa.list_(pa.struct(_GROUP_SCORE)),
    },
)
# Which system wrote the report in each column of the sheet for human evaluation.
SHEET_KEY = Artifact(
    "sheet-key", dict.fromkeys(("item", "study_id", "column", "system"), pa.string())
)
