"""Which row of a user's table is its header, and which of its cells are the wanted columns."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from cxrgen.errors import CxrgenError

HEADER_SEARCH_ROWS = 50


class NoHeaderError(CxrgenError):
    """No row near the top has the columns that were asked for."""


def fold_name(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


@dataclass(frozen=True)
class Columns:
    """The columns that a caller asks for, and the header cells that stand for them."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Other accepted headings.
    one_of: Sequence[str] = ()
    # The user's heading for a column, which replaces its usual ones. With None, it is not read.
    mapped: Mapping[str, str | None] = field(default_factory=dict)
    keep_others: bool = False

    def name(self, cell: str) -> str | None:
        """The wanted column that a header cell stands for, if any."""
        return self._names.get(fold_name(cell))

    def missing(self, cells: Sequence[str]) -> list[str]:
        present = set(map(self.name, cells))
        lacking = [self.mapped.get(name) or name for name in self._needed if name not in present]
        return [*lacking, *(self.one_of if present.isdisjoint(self.one_of) else ())]

    def known(self, cells: Sequence[str]) -> int:
        return len(set(map(self.name, cells)) - {None})

    def kept(self, path: Path, cells: Mapping[int, str]) -> dict[int, str]:
        """The name of each column that is read, by its place. Two of one name are an error."""
        names = {
            place: self.name(cell) or cell
            for place, cell in cells.items()
            if self.keep_others or self.name(cell)
        }
        faults, cells_by_name = [], defaultdict(list)
        for place, name in names.items():
            cells_by_name[name].append(cells[place])
        for name, same in cells_by_name.items():
            if len(same) > 1:
                what = "named" if len(set(map(fold_name, same))) == 1 else "for"
                faults.append(
                    f"{len(same)} columns {what} {name!r}: {' and '.join(map(repr, same))}"
                )
        if faults:
            raise CxrgenError(f"{path} has {'; and '.join(faults)}. Keep one of them.")
        return names

    def not_found(self, path: Path, rows: Sequence["Row"]) -> NoHeaderError:
        """The error quotes no cell, since a row that is no header may be a patient's report."""
        needs = ", ".join(" / ".join(self._spellings(name)) for name in self._needed)
        if not rows:
            return NoHeaderError(f"{path} is empty. It needs a header with: {needs}.")
        fault = min(filter(None, (self.missing(row.cells) for row in rows)), key=len, default=[])
        message = f"{path} has no column {' or '.join(map(repr, fault))}."
        if named := [row.number for row in rows if not self.missing(row.cells)]:
            message += (
                f" Row {named[0]} has such a cell, but the rows above it look like a table too. If "
                "it is the header, remove them."
            )
        return NoHeaderError(f"{message} It needs a header with: {needs}.")

    @cached_property
    def _needed(self) -> list[str]:
        return [*dict.fromkeys([*self.required, *filter(self.mapped.get, self.optional)])]

    @cached_property
    def _names(self) -> dict[str, str]:
        names = sorted((*self.required, *self.optional, *self.one_of), key=self.mapped.__contains__)
        return {fold_name(heading): name for name in names for heading in self._spellings(name)}

    def _spellings(self, name: str) -> list[str]:
        if name in self.mapped:
            return list(filter(None, [self.mapped[name]]))
        return [name, *self.aliases.get(name, ())]


@dataclass(frozen=True)
class Row:
    """One of the first rows that are not empty."""

    cells: Sequence[str]
    number: int  # As a spreadsheet shows it.
    is_prose: bool = False  # Whether its commas are punctuation, and not delimiters.
    last_line: int = 0  # In a text file, where a quoted cell can span lines.

    @cached_property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def headings(self, places: Sequence[int], used: Container[int]) -> dict[int, str]:
        """The cells by their places. A blank one gets a name if the rows below use its column."""
        return {
            place: cell if cell.strip() else f"Unnamed: {place}"
            for place, cell in zip(places, self.cells, strict=True)
            if cell.strip() or place in used
        }


def find_header(rows: Sequence[Row], columns: Columns) -> Row | None:
    """The first row with the columns that are needed. What stands above it is a title."""
    places = list(range(len(rows)))
    if columns.one_of:  # One name is little to go by: a note above may start "Generated,".
        places.sort(key=lambda place: -columns.known(rows[place].cells))
    for place in places:
        row = rows[place]
        # A title can be the very word that names the only required column.
        is_title = row.width == 1 and any(
            below.width > 1 and not columns.missing(below.cells)
            for below in rows[place + 1 : place + 2]
        )
        if columns.missing(row.cells) or is_title:
            continue
        if columns.known(row.cells) > 1 or not _continues_a_table(row, rows[:place]):
            return row
    return None


def _continues_a_table(row: Row, above: Sequence[Row]) -> bool:
    """Whether the row is data, in which a cell such as "Report" only looks like a heading."""
    for upper in above:
        width = upper.width + (not upper.cells[0].strip())  # pandas gives its index no name.
        is_as_wide = len(upper.cells) == len(row.cells) and upper.width > 1 and width >= row.width
        if is_as_wide and (row.is_prose or not upper.is_prose):
            return True
    return row.width == 1 and len(above) > 1 and above[-2].number == row.number - 2
