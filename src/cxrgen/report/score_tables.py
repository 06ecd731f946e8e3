"""Tables of language scores, clinical scores and paired comparisons."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from cxrgen.report.table import Cell, Estimate, Row, Table

LANGUAGE = {
    **{f"bleu_{order}": f"BLEU-{order}" for order in range(1, 5)},
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "cider_shuffled": "CIDEr, shuffled",
    "distinct": "distinct reports",
}
CLINICAL = {
    **{
        f"{ratio.lower()}_{average}": f"{average} {ratio}"
        for average in ("macro", "micro", "example")
        for ratio in ("precision", "recall", "F1")
    },
    "f1_macro_shuffled": "macro F1, shuffled",
}
COMPARED = ("bleu_4", "rouge_l", "cider", "f1_macro", "f1_micro")
SCORES_NOTE = (
    "Brackets hold 95% bootstrap intervals over studies. A shuffled score is that of the same "
    "reports given to other studies: what the system earns without reading the films."
)


def language_table(scores: pd.DataFrame, paper: Mapping[str, Any]) -> Table:
    rows, notes = _system_rows(scores, LANGUAGE), [SCORES_NOTE]
    for entry in paper.get("scores", []):
        figures = {LANGUAGE[metric]: value for metric, value in entry["metrics"].items()}
        rows.append({"system": f"{entry['system']} (published)", **figures})
        notes.append(f"{entry['system']} (published): {entry['source']}")
    return Table("Language scores", rows, notes)


def clinical_table(scores: pd.DataFrame) -> Table:
    note = "Macro scores are means over all 14 observations, with an undefined ratio as 0."
    return Table("Clinical scores", _system_rows(scores, CLINICAL), [SCORES_NOTE, note])


def observation_table(observation_scores: pd.DataFrame) -> Table:
    rows = [
        {str(name): cell for name, cell in row.items()}
        for row in observation_scores.rename(columns={"f1": "F1"}).to_dict("records")
    ]
    note = "Support counts the references with the observation. A ratio of 0 over 0 is missing."
    return Table("Scores by observation", rows, [note])


def comparison_table(comparisons: pd.DataFrame) -> Table:
    rows: list[Row] = [
        {
            "system": row["system"],
            "seed": row["seed"],
            "against": row["against"],
            "metric": (LANGUAGE | CLINICAL)[row["metric"]],
            "difference": Estimate(row["difference"], row["low"], row["high"]),
            "p": row["p_value"],
        }
        for row in comparisons[comparisons["metric"].isin(COMPARED)].to_dict("records")
    ]
    note = (
        "Paired bootstrap over studies, with 95% intervals. The p-value is one-sided against "
        "shuffled reports, and two-sided against another system."
    )
    return Table("Paired comparisons", rows, [note])


def _system_rows(scores: pd.DataFrame, headings: Mapping[str, str]) -> list[Row]:
    rows: list[Row] = []
    for _, run in scores.groupby(["system", "seed"], sort=False):
        by_metric = {score["metric"]: score for score in run.to_dict("records")}
        row: dict[str, Cell] = {"system": run["system"].iloc[0], "seed": int(run["seed"].iloc[0])}
        for metric, heading in headings.items():
            value, low, high = (by_metric[metric][part] for part in ("value", "low", "high"))
            row[heading] = int(value) if metric == "distinct" else Estimate(value, low, high)
        rows.append(row)
    return rows
