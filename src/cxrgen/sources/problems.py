"""What is wrong with a table's rows, gathered so that one message can say all of it."""

from collections import defaultdict
from collections.abc import Collection
from enum import Enum
from itertools import groupby
from pathlib import Path

from cxrgen.errors import CxrgenError

# The most lines in a run's message, and the most ranges of rows in one. `cxrgen check` shows all.
_SHOWN_IN_A_RUN = 200


class Severity(Enum):
    ERROR = "Errors, which stop a run"
    BAD_INPUT = "Bad input, which a run sets aside"
    NOTE = "Notes"


class Problems:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._rows = {level: defaultdict[str, set[int]](set) for level in Severity}

    def add(self, level: Severity, text: str, rows: Collection[int] | None = None) -> None:
        """A problem of these rows, if there are any, or with None a problem of the whole table."""
        if rows is None or len(rows):
            self._rows[level][text].update(() if rows is None else rows)

    def count(self, level: Severity) -> int:
        return len(self._rows[level])

    def lines(self, level: Severity, limit: int | None = _SHOWN_IN_A_RUN) -> list[str]:
        """The problems of the whole table come first, and then the others by their first row."""
        found = sorted(self._rows[level].items(), key=lambda item: min(item[1], default=0))
        lines = [
            f"{_name_rows(rows, limit)}: {text}" if rows else text for text, rows in found[:limit]
        ]
        more = len(found) - len(lines)
        return [*lines, *[f"And {more} more, which `cxrgen check` lists."] * bool(more)]

    def describe(self, limit: int | None = _SHOWN_IN_A_RUN) -> str:
        return "\n".join(
            "\n  ".join([f"{level.value}:", *self.lines(level, limit)])
            for level in Severity
            if self.count(level)
        )

    def stop_at_errors(self) -> None:
        if self.count(Severity.ERROR):
            raise CxrgenError(f"{self.path} cannot be used as it is.\n{self.describe()}")


def _name_rows(rows: set[int], limit: int | None) -> str:
    """Such as "Rows 2, 5-9"."""
    runs = [
        [row for _, row in run]
        for _, run in groupby(enumerate(sorted(rows)), lambda pair: pair[1] - pair[0])
    ]
    named = [f"{run[0]}-{run[-1]}" if run[2:] else ", ".join(map(str, run)) for run in runs[:limit]]
    more = sum(map(len, runs[len(named) :]))
    return f"Row{'s' * (len(rows) > 1)} {', '.join(named)}{f' and {more} more' * bool(more)}"
