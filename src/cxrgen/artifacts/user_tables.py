"""The one reader of tables that people saved, from a spreadsheet, an editor or a script."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError

DELIMITERS = ",;\t"
HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    delimiter: str
    last_line: int

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def lacks(self, required: Sequence[str]) -> list[str]:
        present = set(map(_fold, self.cells))
        return [name for name in required if _fold(name) not in present]


def read_user_table(
    path: Path,
    required: Sequence[str],
    *,
    optional: Sequence[str] = (),
    keep_empty_rows: bool = False,
) -> pd.DataFrame:
    """Read UTF-8 text split by commas, semicolons or tabs, or a .gz of it. Every cell is a string.

    The header is the first row with all `required` columns, whatever their case and spacing; they
    and the `optional` ones come back under the spelling given here. Whatever stands above the
    header is skipped. A blank line is a row only where there is a single column.
    """
    lines = _read_lines(path)

    # A header of one column does not show the delimiter, so the rows decide.
    faults = []
    for header in _find_headers(path, lines, required):
        try:
            rows = _read_rows(path, lines, header)
        except CxrgenError as fault:
            faults.append(fault)
            continue
        if not keep_empty_rows:
            rows = [row for row in rows if not _is_empty(row)]
        return _name_columns(path, header, rows, [*required, *optional])
    raise faults[0]


def _fold(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def _is_empty(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def _read_lines(path: Path) -> list[str]:
    open_file = gzip.open if path.suffix == ".gz" else open
    try:
        with open_file(path, "rt", encoding="utf-8-sig") as file:
            return file.readlines()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CxrgenError(f"{path} is not a whole gzip file. Download it again.") from error
    except UnicodeDecodeError as error:
        raise CxrgenError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except OSError as error:
        raise CxrgenError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def _first_rows(lines: list[str], delimiter: str) -> Iterator[_Header]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in islice((row for row in reader if not _is_empty(row)), HEADER_SEARCH_ROWS):
            yield _Header(cells, delimiter, reader.line_num)
    except csv.Error:
        return  # A fault below the header is reported when the rows are read.


def _find_headers(path: Path, lines: list[str], required: Sequence[str]) -> list[_Header]:
    """The header under each delimiter that gives it the most columns."""
    headers, seen = [], []
    for delimiter in DELIMITERS:
        rows = list(_first_rows(lines, delimiter))
        seen += rows
        for row, below in zip(rows, [*rows[1:], None], strict=False):
            # A title can be the very word that names the only required column.
            is_title = row.width == 1 and below and below.width > 1 and not below.lacks(required)
            if not row.lacks(required) and not is_title:
                headers.append(row)
                break
    if headers:
        widest = max(header.width for header in headers)
        return [header for header in headers if header.width == widest]
    if not seen:
        raise CxrgenError(f"{path} is empty. It needs a header with: {', '.join(required)}.")
    # The message quotes no cell: without a header, the nearest row could be a patient's report.
    closest = min(seen, key=lambda row: len(row.lacks(required)))
    raise CxrgenError(
        f"{path} has no column {' or '.join(map(repr, closest.lacks(required)))}. It needs a "
        f"header with: {', '.join(required)} (split by commas, semicolons or tabs)."
    )


def _read_rows(path: Path, lines: list[str], header: _Header) -> list[list[str]]:
    columns = len(header.cells)
    last_named = max(index for index, cell in enumerate(header.cells) if cell.strip())
    reader = csv.reader(
        lines[header.last_line :], delimiter=header.delimiter, skipinitialspace=True, strict=True
    )
    rows = []
    line = header.last_line + 1
    try:
        for cells in reader:
            too_short = len(cells) <= last_named and not _is_empty(cells)
            if too_short or not _is_empty(cells[columns:]):
                raise CxrgenError(
                    f"{path}, line {line}: the header has {columns} cells and this row has "
                    f"{len(cells)}. Give each row one cell per column, and put a cell that holds "
                    f"{header.delimiter!r} or a line break in double quotes."
                )
            if len(cells) > 1 or header.width == 1 or not _is_empty(cells):
                rows.append(cells[:columns] + [""] * (columns - len(cells)))
            line = header.last_line + reader.line_num + 1
    except csv.Error as error:
        raise CxrgenError(
            f"{path}, line {line}: a quote is not closed where its cell ends, or the cell is too "
            f'long ({error}). Close the quote, and write a quote inside a cell as "".'
        ) from error
    return rows


def _name_columns(
    path: Path, header: _Header, rows: list[list[str]], known: Sequence[str]
) -> pd.DataFrame:
    spelling = {_fold(name): name for name in known}
    names = {
        index: spelling.get(_fold(cell), cell) if cell.strip() else f"Unnamed: {index}"
        for index, cell in enumerate(header.cells)
        if cell.strip() or any(row[index].strip() for row in rows)
    }
    for name, count in Counter(names.values()).items():
        if count > 1:
            raise CxrgenError(f"{path} has {count} columns named {name!r}. Keep one of them.")
    return pd.DataFrame(
        {name: pd.Series([row[index] for row in rows], dtype=str) for index, name in names.items()}
    )
