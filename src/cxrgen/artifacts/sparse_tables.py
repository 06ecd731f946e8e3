"""What keeps the cost of a table in step with what is written in it."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from cxrgen.errors import CxrgenError

_SHORT_GAP = 100
_FEW_CELLS, _SPARSEST = 1_000_000, 50


def row_numbers(filled: Sequence[int], first: int, last: int) -> list[int]:
    """From `first` to `last`, but for a run of empty rows that is longer than the table itself.

    A few empty rows keep the others in their places. A million lead up to a stray cell.
    """
    numbers = list(filled)
    for above, below in pairwise([first - 1, *filled, last + 1]):
        if below - above - 1 <= max(_SHORT_GAP, len(filled)):
            numbers += range(above + 1, below)
    return sorted(numbers)


def check_is_table(path: Path, rows: int, columns: int, filled: int) -> None:
    if rows * columns > max(_FEW_CELLS, _SPARSEST * filled):
        raise CxrgenError(
            f"{path} spreads {filled:,} values over {rows:,} rows and {columns:,} columns. "
            "Remove the columns that are not part of its table."
        )
