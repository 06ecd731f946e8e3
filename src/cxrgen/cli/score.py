"""`cxrgen score`: every metric of the generated reports in a table, against their references."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from cxrgen.artifacts.user_tables import read_user_table
from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.length_limit import check_lengths
from cxrgen.labels.observations import binarize
from cxrgen.metrics.scorer import Scorer
from cxrgen.results.scores import collapse

COLUMNS = ("reference", "generated")
LABELER = "builtin"


@dataclass(frozen=True)
class FileScores:
    """What was not measured is None."""

    values: dict[str, float | None]
    intervals: dict[str, tuple[float, float] | None]
    tokens: str
    rows: int

    def warnings(self) -> list[str]:
        found = []
        if self.values["meteor"] is None:
            also = "" if self.tokens == "r2gen" else " and `coco` tokens are approximated"
            found.append(f"Java was not found, so METEOR is missing{also}. Put `java` on PATH.")
        if self.values["cider"] is None:
            found.append("CIDEr is missing, because it needs two references that differ.")
        if reports := collapse(int(self.values["distinct"] or 0), self.rows):
            found.append(
                f"The output has collapsed to {reports} for {self.rows} rows. "
                "Read its scores beside the shuffled ones."
            )
        return found

    def as_json(self) -> str:
        facts = {"tokens": self.tokens, "labeler": LABELER, "rows": self.rows}
        return json.dumps(
            {**self.values, "intervals": self.intervals, **facts, "warnings": self.warnings()},
            indent=2,
            allow_nan=False,
        )

    def as_text(self) -> str:
        cells = [("metric", "value", "95% interval")]
        for metric, value in self.values.items():
            interval = " to ".join(map(_shown, self.intervals[metric] or ()))
            cells.append((metric, _shown(value), interval))
        width = max(map(len, self.values))
        lines = [
            f"{metric:<{width}}{value:>9}  {interval}".rstrip() for metric, value, interval in cells
        ]
        heading = f"Rows: {self.rows}. Tokens: {self.tokens}. Labeler: {LABELER}."
        return "\n".join([heading, "", *lines])


def score_file(source: Path, tokens: Literal["coco", "r2gen"]) -> FileScores:
    table = _read_reports(source)
    # An accent saved as a character of its own would split its word in two.
    references, generated = (table[column].str.normalize("NFC").tolist() for column in COLUMNS)
    labeler = Labeler()
    labels = (binarize(labeler.label_all(texts)) for texts in (references, generated))
    with Scorer(tokens, labeler=labeler) as scorer:
        scores = scorer.measure(references, generated, *labels).scores()

    values: dict[str, float | None] = {}
    intervals: dict[str, tuple[float, float] | None] = {}
    for metric, value, low, high in scores.itertuples(index=False):
        number = int if metric == "distinct" else float
        values[metric] = None if math.isnan(value) else number(value)
        intervals[metric] = None if math.isnan(low) else (low, high)
    return FileScores(values, intervals, scorer.tokenizer_name, len(table))


def _read_reports(source: Path) -> pd.DataFrame:
    # Rows of empty cells are dropped only here, so that errors number rows as a spreadsheet does.
    table = read_user_table(source, COLUMNS, keep_empty_rows=True)

    def place(index: int) -> str:
        return f"{source}, row {index + 1} below the header"

    for column in COLUMNS:
        check_lengths(table[column], place)
    table = table[table.map(str.strip).ne("").any(axis=1)]
    if table.empty:
        raise CxrgenError(f"{source} has no rows below its header. Add a row for each study.")
    has_words = table["reference"].map(lambda text: any(map(str.isalnum, text)))
    if empty := table.index[~has_words].tolist():
        others = f", as in {len(empty) - 1} more" if empty[1:] else ""
        raise CxrgenError(
            f"{place(empty[0])}: the reference is empty{others}. There is nothing to score "
            "against: fill it in, or remove the row."
        )
    return table


def _shown(value: float | None) -> str:
    if value is None:
        return "missing"
    return str(value) if isinstance(value, int) else f"{value:.3f}"
