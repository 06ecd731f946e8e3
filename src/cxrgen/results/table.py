"""A table that says what it was measured on, whatever it is written as."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from cxrgen.metrics.resampling import Floats, interval

MISSING = "missing"
SYNTHETIC = "synthetic"
SYNTHETIC_WARNING = "The data is synthetic. These figures say nothing about real films."
# Two columns of whole sentences, which stand below the table everywhere but in CSV.
WARNING, SOURCE = "warning", "source"
_GROUPED_FROM = 10_000  # Larger counts are shown with commas.


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. In CSV, it takes three columns."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, estimates: Floats) -> Self:
        return cls(float(estimates[0]), *interval(estimates))


@dataclass(frozen=True)
class Spread:
    """A mean over seeds, with their standard deviation. In CSV, it takes two columns."""

    value: float
    sd: float


# None leaves a cell blank, where no value belongs. NaN is a value that was not measured.
Cell = str | int | float | Estimate | Spread | None
Row = Mapping[str, Cell]


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Row]
    notes: Sequence[str] = ()

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if name not in (WARNING, SOURCE)]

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
    departures: Sequence[str] = ()

    @classmethod
    def of(cls, planned: Mapping[str, Any], **facts: str | int) -> Self:
        """From a rule's `heading` parameter."""
        data = SYNTHETIC if planned["reader"] == "phantom" else "real"
        return cls({"cohort": planned["cohort"], "data": data, **facts}, planned["departures"])

    @property
    def cautions(self) -> list[str]:
        return [SYNTHETIC_WARNING] if self.facts["data"] == SYNTHETIC else []

    @property
    def line(self) -> str:
        return "; ".join(f"{name}: {fact}" for name, fact in self.facts.items())

    @property
    def departure_note(self) -> str:
        if not self.departures:
            return "No setting behind this table departs from the paper."
        return f"Departures from the paper: {'; '.join(self.departures)}."


def show(cell: Cell) -> str:
    return " ".join(filter(None, parts(cell)))


def parts(cell: Cell) -> tuple[str, str]:
    """A cell's value, and its interval or spread if it has one."""
    match cell:
        case None:
            return "", ""
        case Estimate(value, low, high):
            return show(value), "" if math.isnan(low) else f"({low:.3f} to {high:.3f})"
        case Spread(value, sd):
            return show(value), "" if math.isnan(sd) else f"± {sd:.3f}"
        case float():
            return MISSING if math.isnan(cell) else f"{cell:.3f}", ""
        case int() if cell >= _GROUPED_FROM:
            return f"{cell:,}", ""
        case _:
            return " ".join(str(cell).split()), ""


def _name(row: Row) -> str:
    where = [f"{key} {row[key]}" for key in ("cohort", "seed") if key in row]
    if isinstance(row.get("seed"), str):  # Such as "mean of 3".
        where[-1] = "over all runs"
    return f"{row['system']} ({', '.join(where)})"
