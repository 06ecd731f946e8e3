"""Tables that people saved as text, split by commas, semicolons or tabs."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_header import (
    HEADER_SEARCH_ROWS,
    Columns,
    Row,
    find_header,
)
from cxrgen.artifacts.text_files import UTF8, read_lines
from cxrgen.errors import CxrgenError

DELIMITERS = ",;\t"
# The most that `csv` takes on every platform. Callers apply stricter limits themselves.
MAX_CELL_CHARACTERS = 2**31 - 1
# Limits that keep the cost of reading a table in step with what is written in it.
_SHORT_GAP = 100
_FEW_CELLS, _SPARSEST = 1_000_000, 50


@dataclass(frozen=True)
class BrokenRow:
    number: int
    line: int
    fault: str


@dataclass(frozen=True)
class NumberedTable:
    cells: pd.DataFrame  # Indexed by row number, as a spreadsheet shows it, or else from 1.
    broken: Sequence[BrokenRow] = ()  # Left out of `cells`.

    def whole(self, path: Path) -> pd.DataFrame:
        """The cells, indexed from 0. A broken row is an error."""
        if self.broken:
            first, *others = self.broken
            more = f" Lines like it: {', '.join(str(row.line) for row in others[:20])}"
            more += ", and more." if others[20:] else "."
            raise CxrgenError(f"{path}, line {first.line}: {first.fault}{more if others else ''}")
        return self.cells.reset_index(drop=True)


def row_numbers(filled: Sequence[int], first: int, last: int) -> list[int]:
    """The numbers from `first` to `last`, less any run of empty rows longer than the table.

    Short gaps stay, so that rows keep their places. A huge gap only leads to a stray cell.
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


def read_delimited(
    path: Path, columns: Columns, encoding: str, keep_empty_rows: bool
) -> NumberedTable:
    """Every cell is a string. A blank line is a row only where there is a single column."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = read_lines(path, encoding)
    # A header of one column does not show the delimiter, so the rows decide.
    readings = []
    for delimiter, header in _find_headers(path, lines, columns).items():
        rows, broken = _read_rows(lines, delimiter, header)
        readings.append((header, rows, broken))
        if not broken:
            break
    header, rows, broken = readings[0] if readings[-1][2] else readings[-1]
    filled = [number for number, row in rows.items() if row]
    kept = (
        row_numbers(filled, header.number + 1, max(rows, default=0)) if keep_empty_rows else filled
    )
    rows = {number: rows[number] for number in kept if number in rows}
    used = {place for row in rows.values() for place, cell in enumerate(row) if cell.strip()}
    names = columns.kept(path, header.headings(range(len(header.cells)), used))
    check_is_table(path, len(rows), len(names), sum(map(len, rows.values())))
    cells = [[row[place] if place < len(row) else "" for place in names] for row in rows.values()]
    return NumberedTable(pd.DataFrame(cells, list(rows), list(names.values()), str), broken)


def read_delimited_rows(path: Path, encoding: str = UTF8) -> list[list[str]]:
    """A table with no header, or plain lines. Its rows are equally long, blank ones too."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = read_lines(path, encoding)
    cells = None
    for delimiter in reversed(DELIMITERS):
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        widths = {len(row) for row in rows if not _is_empty(row)}
        # Prose has a space after its commas, and a table has none.
        is_prose = delimiter != "\t" and any(c.startswith(" ") for row in rows for c in row[1:])
        if all(_is_empty(row[1:]) for row in rows):
            # A quoted cell is whole under any delimiter, so the last reading of one column wins.
            cells = [row[:1] or [""] for row in rows]
        elif len(widths) == 1 and not is_prose:
            width = widths.pop()
            check_is_table(path, len(rows), width, sum(map(len, rows)))
            return [(row + [""] * width)[:width] for row in rows]
    return [[line.rstrip("\n")] for line in lines] if cells is None else cells


def _is_empty(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def _first_rows(lines: list[str], delimiter: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    with suppress(csv.Error):  # A fault below the header is reported when the rows are read.
        for number, cells in enumerate(reader, 1):
            if len(rows) == HEADER_SEARCH_ROWS:
                break
            if not _is_empty(cells):
                line = lines[reader.line_num - 1].rstrip(f"{delimiter}\n")
                is_prose = 0 < line.count(delimiter) == line.count(f"{delimiter} ")
                rows.append(Row(cells, number, is_prose, reader.line_num))
    return rows


def _find_headers(path: Path, lines: list[str], columns: Columns) -> dict[str, Row]:
    """The header under each delimiter that gives it the most columns."""
    first_rows = {delimiter: _first_rows(lines, delimiter) for delimiter in DELIMITERS}
    headers = {
        delimiter: header
        for delimiter, rows in first_rows.items()
        if (header := find_header(rows, columns))
    }
    if not headers:
        raise columns.not_found(path, [row for rows in first_rows.values() for row in rows])

    def rank(header: Row) -> tuple[int, int, int]:
        # Unlike the width, the count of cells includes unnamed columns such as pandas' index.
        return columns.known(header.cells) if columns.one_of else 0, header.width, len(header.cells)

    best = max(map(rank, headers.values()))
    return {delimiter: header for delimiter, header in headers.items() if rank(header) == best}


def _read_rows(
    lines: list[str], delimiter: str, header: Row
) -> tuple[dict[int, list[str]], list[BrokenRow]]:
    columns = len(header.cells)
    last_named = max(place for place, cell in enumerate(header.cells) if cell.strip())
    reader = csv.reader(
        lines[header.last_line :], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows, broken = {}, []
    number, line = header.number + 1, header.last_line + 1
    try:
        for cells in reader:
            last_line = header.last_line + reader.line_num
            ends = (lines[line - 1], lines[last_line - 1])
            too_short = len(cells) <= last_named and not _is_empty(cells)
            # Most programs write tabs without quotes, so a quote there may be just text.
            if (
                delimiter == "\t"
                and last_line > line
                and all(0 < last_named <= end.count("\t") for end in ends)
            ):
                fault = (
                    f"a cell starts with a quote, which joins the lines up to {last_line} though "
                    "each looks like a row. Remove the quote, or save the table as CSV or .xlsx."
                )
                broken.append(BrokenRow(number, line, fault))
                number += last_line - line
            elif too_short or not _is_empty(cells[columns:]):
                fault = (
                    f"the header has {columns} cells and this row has {len(cells)}. Give each row "
                    f"one cell per column, and put a cell that holds {delimiter!r} or a line break "
                    "in double quotes."
                )
                broken.append(BrokenRow(number, line, fault))
            elif len(cells) > 1 or header.width == 1 or not _is_empty(cells):
                rows[number] = [] if _is_empty(cells) else cells[:columns]
            number, line = number + 1, last_line + 1
    except csv.Error as error:
        fault = (
            f"a quote is not closed where its cell ends ({error}), so no later row can be read. "
            'Close the quote, and write a quote inside a cell as "".'
        )
        broken.append(BrokenRow(number, line, fault))
    return rows, broken
