"""A table that says what it was measured on, and the rows and highlights that tables share."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import Any, NamedTuple, Self

import numpy as np

from cxrgen.metrics.resampling import DIGITS, Floats, Patients, interval

MISSING = "missing"
SYNTHETIC = "synthetic"
SYNTHETIC_WARNING = "The data is synthetic. These figures say nothing about real films."
# Two columns of whole sentences, which stand below the table everywhere but in CSV.
WARNING, SOURCE = "warning", "source"
# In a seed's row, a warning about all of its system's seeds. It moves to the row of their mean.
OF_ALL_SEEDS = "warning of all seeds"
_GROUPED_FROM = 10_000  # Larger counts are shown with commas.

# How a cell can stand out. BEST and LEAD are bold, and the others are followed by their sign.
BEST, ABOVE_FLOORS, BELOW_FLOOR, BETTER, WORSE = "best", "above", "below", "better", "worse"
LEAD = "lead"
SIGNS = {ABOVE_FLOORS: "▲", BELOW_FLOOR: "▼", BETTER: "▲", WORSE: "▼"}
_CORRECTED = "with Holm's p below 0.05"
_LEGENDS = {
    (BEST,): "Bold is the best value measured here, which may be ahead by chance.",
    (LEAD,): "Bold is ahead of every other row, by paired tests with p below 0.05.",
    (ABOVE_FLOORS, BELOW_FLOOR): (
        f"▲ is better than the best floor and ▼ worse, {_CORRECTED}. "
        "Only the primary scores are tested so."
    ),
    (BETTER, WORSE): f"▲ is better than the other and ▼ worse, {_CORRECTED}.",
}


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. In CSV, it takes three columns."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, estimates: Floats, patients: Patients | None = None) -> Self:
        return cls(float(estimates[0]), *interval(estimates, patients))


@dataclass(frozen=True)
class Spread:
    """A mean over seeds, with their standard deviation. In CSV, it takes two columns."""

    value: float
    sd: float


# None leaves a cell blank, where no value belongs. NaN is a value that was not measured.
Cell = str | int | float | Estimate | Spread | None
Row = Mapping[str, Cell]


class Highlight(NamedTuple):
    row: int
    column: str
    kind: str


class PrintedRow(NamedTuple):
    name: str
    values: Sequence[str]
    spreads: Sequence[str]
    bold: Sequence[int] = ()  # The places of the values that lead.


@dataclass(frozen=True)
class Printed:
    """The part of a table that its LaTeX shows, cut down to fit a paper."""

    headings: Sequence[str]
    blocks: Sequence[Sequence[PrintedRow]]  # A rule is drawn between them.
    caption: str  # Without one, the table's title serves.
    label: str
    notes: Sequence[str]


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    highlights: Sequence[Highlight] = ()
    in_paper: str = ""  # What it is in a paper, such as "Table 3 of Hou et al."
    summary: Sequence[str] = ()  # Sentences that stand above it, and in the page's verdict.
    printed: Printed | None = None

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if name not in (WARNING, SOURCE)]

    @property
    def naming_columns(self) -> list[str]:
        """The columns that identify a row: the leading ones of text, the rival and the seed."""
        columns = self.columns
        texts = takewhile(
            lambda name: all(isinstance(row.get(name), str | None) for row in self.rows), columns
        )
        named = {*columns[:1], *texts, "against", "seed"}
        return [name for name in columns if name in named]

    @property
    def highlighted(self) -> dict[tuple[int, str], list[str]]:
        """The kinds of highlight, by row and column."""
        kinds: dict[tuple[int, str], list[str]] = {}
        for row, column, kind in self.highlights:
            kinds.setdefault((row, column), []).append(kind)
        return kinds

    @property
    def legend(self) -> list[str]:
        used = {highlight.kind for highlight in self.highlights}
        return [text for kinds, text in _LEGENDS.items() if used.intersection(kinds)]

    @property
    def cells(self) -> list[list[str]]:
        columns = self.columns
        return [[show(row.get(name)) for name in columns] for row in self.rows]

    @property
    def warnings(self) -> list[str]:
        return [f"Warning: {_name(row)} {row[WARNING]}." for row in self.rows if row.get(WARNING)]

    @property
    def sources(self) -> list[str]:
        cited: dict[Cell, dict[str, None]] = {}
        for row in self.rows:
            if row.get(SOURCE):
                cited.setdefault(row[SOURCE], {})[str(row["system"])] = None
        return [f"{', '.join(systems)}: {source}" for source, systems in cited.items()]


@dataclass(frozen=True)
class Heading:
    """What a table or figure was measured on, and where that departs from the paper."""

    facts: Mapping[str, str | int]
    departures: Sequence[str] | None = None  # None: the cohort reproduces no paper.
    floors: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, planned: Mapping[str, Any], **facts: str | int) -> Self:
        """`planned` is a rule's parameter `heading`."""
        data = SYNTHETIC if planned["reader"] == "phantom" else "real"
        cohort = {"cohort": planned["cohort"], "data": data, **planned.get("task", {})}
        return cls(cohort | facts, planned["departures"])

    @property
    def cautions(self) -> list[str]:
        return [SYNTHETIC_WARNING] if self.facts["data"] == SYNTHETIC else []

    @property
    def line(self) -> str:
        return "; ".join(f"{name}: {fact}" for name, fact in self.facts.items())

    def title(self, title: str, in_paper: str) -> str:
        return f"{title} ({in_paper})" if in_paper and self.departures is not None else title

    @property
    def departure_notes(self) -> list[str]:
        if self.departures is None:
            return []
        if not self.departures:
            return ["No setting behind this table departs from the paper."]
        return [f"Departures from the paper: {'; '.join(self.departures)}."]


def show(cell: Cell) -> str:
    return " ".join(filter(None, parts(cell)))


def parts(cell: Cell) -> tuple[str, str]:
    """A cell's value, and its interval or spread if it has one."""
    match cell:
        case None:
            return "", ""
        case Estimate(value, low, high):
            ends = f"({low:.{DIGITS}f} to {high:.{DIGITS}f})"
            return show(value), "" if math.isnan(low) else ends
        case Spread(value, sd):
            return show(value), "" if math.isnan(sd) else f"± {sd:.{DIGITS}f}"
        case float():
            return MISSING if math.isnan(cell) else f"{cell:.{DIGITS}f}", ""
        case int() if cell >= _GROUPED_FROM:
            return f"{cell:,}", ""
        case _:
            return " ".join(str(cell).split()), ""


def listed(names: Sequence[str], joint: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def p_columns(heading: str) -> tuple[str, str]:
    """The columns of a difference's p-value, as it is and after Holm's correction."""
    return f"{heading} p", f"{heading} p, Holm"


def _name(row: Row) -> str:
    where = [f"{key} {row[key]}" for key in ("cohort", "seed") if key in row]
    if isinstance(row.get("seed"), str):  # Such as "mean of 3".
        where[-1] = "over all runs"
    return f"{row['system']} ({', '.join(where)})" if where else str(row["system"])


def with_means(rows: Iterable[Row], keys: Sequence[str] = ("system",)) -> list[Row]:
    """Add a row of means after neighbouring rows that agree in `keys` and differ in their seed."""
    result: list[Row] = []
    for _, group in groupby(rows, lambda row: [row[key] for key in keys]):
        seeds = [dict(row) for row in group]
        (warning, *_) = [row.pop(OF_ALL_SEEDS, None) for row in seeds]
        result += seeds
        if len(seeds) > 1:
            mean = {name: _over_seeds([row.get(name) for row in seeds]) for name in seeds[0]}
            named = {key: seeds[0][key] for key in keys}
            mean |= {WARNING: warning} if warning else {}
            result.append(mean | named | {"seed": f"mean of {len(seeds)}"})
    return result


def published_rows(entries: Iterable[Mapping[str, Any]], headings: Mapping[str, str]) -> list[Row]:
    return [
        {
            "system": f"{entry['system']} (published)",
            **{headings[metric]: value for metric, value in entry["metrics"].items()},
            SOURCE: entry["source"],
        }
        for entry in entries
    ]


def best_values(rows: Sequence[Row], better: Mapping[str, str]) -> list[Highlight]:
    """Mark the best value in each column of `better`, by observation, unless all values tie."""
    rivals: dict[tuple[Cell, str], dict[int, float]] = {}
    for index, row in final_rows(rows):
        for column in better:
            cell = row.get(column)
            value = cell.value if isinstance(cell, Estimate | Spread) else cell
            if isinstance(value, float) and not math.isnan(value):
                values = rivals.setdefault((row.get("observation"), column), {})
                values[index] = round(value, DIGITS)
    found = []
    for (_, column), values in rivals.items():
        if len(distinct := set(values.values())) > 1:
            best = max(distinct) if better[column] == "higher" else min(distinct)
            found += [Highlight(index, column, BEST) for index in values if values[index] == best]
    return found


def final_rows(rows: Sequence[Row]) -> Iterator[tuple[int, Row]]:
    """Number the rows that were measured here. Of several seeds, only their mean is given."""
    averaged = {row.get("system") for row in rows if isinstance(row.get("seed"), str)}
    for index, row in enumerate(rows):
        is_mean = isinstance(row.get("seed"), str)
        if not row.get(SOURCE) and is_mean == (row.get("system") in averaged):
            yield index, row


def _over_seeds(cells: Sequence[Cell]) -> Cell:
    values = [cell.value if isinstance(cell, Estimate) else cell for cell in cells]
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) < len(cells):
        return None
    # What no seed changes, such as the support of an observation, has no spread to show.
    spread = np.std(numbers, ddof=1) if len(set(numbers)) > 1 else np.nan
    return Spread(float(np.mean(numbers)), float(spread))
