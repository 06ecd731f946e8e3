"""The tables that generating and scoring write."""

import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact, add_blank

_RUN = {"system": pa.string(), "seed": pa.int64()}
_INTERVAL = {"low": pa.float64(), "high": pa.float64()}

RETRIEVED, GENERATED = "retrieved", "generated"
_SINCE_2 = {
    "patient_id": pa.string(),
    "fold": pa.int64(),  # Under cross-validation, the one whose model wrote the report.
    "probabilities": pa.list_(pa.float32()),  # Of the 14 observations, if the model gives them.
}
# JSON, by stated finding: its `probability`, whether it is `hedged`, and its `map`.
_EVIDENCE = {"evidence": pa.string()}
_NOT_ASSESSED = {"not_assessed": pa.list_(pa.string())}  # Grave findings that the model cannot see.
# `reference` is empty where a collection has labels alone. The file's notes are warnings.
REPORTS = Artifact(
    "reports",
    {
        "study_id": pa.string(),
        "reference": pa.string(),
        "generated": pa.string(),
        "sentences": pa.list_(pa.string()),
        "origins": pa.list_(pa.string()),  # For each sentence, RETRIEVED or GENERATED.
        **_SINCE_2,
        **_EVIDENCE,
        **_NOT_ASSESSED,
    },
    migrations=[add_blank(_SINCE_2), add_blank(_EVIDENCE), add_blank(_NOT_ASSESSED)],
    optional=_SINCE_2 | _EVIDENCE | _NOT_ASSESSED,
)
SCORES = Artifact("scores", {**_RUN, "metric": pa.string(), "value": pa.float64(), **_INTERVAL})


def _estimates(*names: str) -> dict[str, pa.DataType]:
    return {f"{name}{end}": pa.float64() for name in names for end in ("", "_low", "_high")}


_OF_PROBABILITIES = _estimates("auc", "brier", "ece")
# An observation that the collection does not label has no support.
OBSERVATION_SCORES = Artifact(
    "observation-scores",
    {
        **_RUN,
        "observation": pa.string(),
        "support": pa.int64(),
        "predicted": pa.int64(),
        "proportion": pa.float64(),
        **_estimates("precision", "recall", "f1"),
        **_OF_PROBABILITIES,
    },
    migrations=[add_blank(_OF_PROBABILITIES)],
    optional=_OF_PROBABILITIES,
)
_CORRECTED = {"p_holm": pa.float64()}  # Of the tests that a table shows as claims.
_TAIL = {"p_tail": pa.float64()}  # As in PairedTest, so that other claims can be corrected.
# `against` is another system, or SHUFFLED for the system's own reports moved among studies.
# With several seeds or folds, the rows that have no seed are over all of those runs.
COMPARISONS = Artifact(
    "comparisons",
    {
        **_RUN,
        "against": pa.string(),
        "metric": pa.string(),
        "difference": pa.float64(),
        **_INTERVAL,
        "p_value": pa.float64(),
        **_CORRECTED,
        **_TAIL,
    },
    migrations=[add_blank(_CORRECTED), add_blank(_TAIL)],
    optional=_CORRECTED | _TAIL,
)
SHUFFLED = "its reports, shuffled"
_SCORE = {
    **dict.fromkeys(("name", "heading", "better", "table", "note"), pa.string()),
    **dict.fromkeys(("compared", "count"), pa.bool_()),
}
_SCORING_SINCE_2 = {
    "patients": pa.int64(),
    "folds": pa.int64(),
    "reference_texts": pa.bool_(),
    "described": pa.list_(pa.struct(_SCORE)),  # So that tables need not load a plug-in.
    "warnings": pa.list_(pa.struct({**_RUN, "text": pa.string()})),
}
# The systems that were not fitted fold by fold, so that the folds are no runs of theirs.
_UNFITTED = {"unfitted": pa.list_(pa.string())}
_READINGS = {"readings": pa.list_(pa.string())}  # How imported reports were read.
# One row: how the scores beside it were made.
SCORING = Artifact(
    "scoring",
    {"tokens": pa.string(), "labeler": pa.string(), "studies": pa.int64()}
    | _SCORING_SINCE_2
    | _UNFITTED
    | _READINGS,
    migrations=[add_blank(_SCORING_SINCE_2), add_blank(_UNFITTED), add_blank(_READINGS)],
    optional=_SCORING_SINCE_2 | _UNFITTED | _READINGS,
)
# Which system wrote the report in each column of the sheet for human evaluation.
SHEET_KEY = Artifact(
    "sheet-key", dict.fromkeys(("item", "study_id", "column", "system"), pa.string())
)
