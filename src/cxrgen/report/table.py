"""A table that says what it was measured on, written as CSV and as Markdown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.spreadsheet import write_csv

MISSING = "missing"
SYNTHETIC = "synthetic"
SYNTHETIC_WARNING = "**The data is synthetic.** These figures say nothing about real films."
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~]")


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. In CSV, it takes three columns."""

    value: float
    low: float
    high: float


# None leaves a cell blank, where no value belongs. NaN is a value that was not measured.
Cell = str | int | float | Estimate | None
Row = Mapping[str, Cell]


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Row]
    notes: Sequence[str] = ()


def describe_cohort(cohort: str, reader: str, **facts: str | int) -> dict[str, str | int]:
    """The facts that head a table."""
    return {"cohort": cohort, "data": SYNTHETIC if reader == "phantom" else "real", **facts}


def write_table(table: Table, facts: Mapping[str, str | int], paths: Iterable[str]) -> None:
    """Each path's suffix chooses its format."""
    for path in map(Path, paths):
        if path.suffix == ".csv":
            write_csv(to_frame(table, facts), path)
        else:
            with atomic_path(path) as draft:
                draft.write_text(to_markdown(table, facts), encoding="utf-8")


def to_frame(table: Table, facts: Mapping[str, str | int]) -> pd.DataFrame:
    records = []
    for row in table.rows:
        record: dict[str, Cell] = {}
        for name, cell in row.items():
            if isinstance(cell, Estimate):
                record |= {name: cell.value, f"{name} low": cell.low, f"{name} high": cell.high}
            else:
                record[name] = cell
        records.append(record)
    return pd.DataFrame(records).assign(**facts).convert_dtypes()


def to_markdown(table: Table, facts: Mapping[str, str | int]) -> str:
    columns = list(dict.fromkeys(name for row in table.rows for name in row))
    lines = [
        [_escape(name) for name in columns],
        ["---"] * len(columns),
        *([_format(row.get(name)) for name in columns] for row in table.rows),
    ]
    paragraphs = [
        f"# {table.title}",
        *([SYNTHETIC_WARNING] if facts["data"] == SYNTHETIC else []),
        "; ".join(f"{name}: {_format(fact)}" for name, fact in facts.items()),
        "\n".join(f"| {' | '.join(cells)} |" for cells in lines),
        *table.notes,
    ]
    return "\n\n".join(paragraphs) + "\n"


def _format(cell: Cell) -> str:
    match cell:
        case None:
            return ""
        case Estimate(value, low, high):
            return _format(value) + ("" if pd.isna(low) else f" ({low:.3f} to {high:.3f})")
        case float():
            return MISSING if pd.isna(cell) else f"{cell:.3f}"
        case _:
            return _escape(str(cell))


def _escape(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))
