"""The one reader of tables that people saved, from a spreadsheet, an editor or a script."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cxrgen.errors import CxrgenError

DELIMITERS = ",;\t"
HEADER_SEARCH_ROWS = 50
# The most that `csv` takes on every platform. What is too long for a cell is the caller's to say.
MAX_CELL_CHARACTERS = 2**31 - 1

# Other names that a column may go by, under its own name.
Aliases = Mapping[str, Sequence[str]]


class NoHeaderError(CxrgenError):
    """No row near the top has the columns that were asked for."""


class _Columns:
    """The columns that a caller asks for, and the header cells that stand for them."""

    def __init__(
        self,
        required: Sequence[str],
        optional: Sequence[str],
        aliases: Aliases,
        one_of: Sequence[str] = (),
    ) -> None:
        self.required, self._aliases, self.one_of = required, aliases, one_of
        self._names = {
            fold_name(spelling): name
            for name in (*required, *optional, *one_of)
            for spelling in (name, *aliases.get(name, ()))
        }

    def name(self, cell: str) -> str:
        return self._names.get(fold_name(cell), cell)

    def missing(self, cells: Sequence[str]) -> list[str]:
        present = set(map(self.name, cells))
        lacking = [name for name in self.required if name not in present]
        return [*lacking, *(self.one_of if present.isdisjoint(self.one_of) else ())]

    def known(self, cells: Sequence[str]) -> int:
        return sum(fold_name(cell) in self._names for cell in cells)

    def check_distinct(self, path: Path, cells: Sequence[str]) -> None:
        for name in dict.fromkeys(map(self.name, cells)):
            same = [cell for cell in cells if self.name(cell) == name]
            if len(same) > 1:
                what = "named" if len(set(map(fold_name, same))) == 1 else "for"
                raise CxrgenError(
                    f"{path} has {len(same)} columns {what} {name!r}: "
                    f"{' and '.join(map(repr, same))}. Keep one of them."
                )

    def __str__(self) -> str:
        return ", ".join(" / ".join((name, *self._aliases.get(name, ()))) for name in self.required)


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    delimiter: str
    last_line: int

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def read_user_table(
    path: Path,
    required: Sequence[str],
    *,
    optional: Sequence[str] = (),
    aliases: Aliases | None = None,
    one_of: Sequence[str] = (),
    keep_empty_rows: bool = False,
) -> pd.DataFrame:
    """Read UTF-8 text split by commas, semicolons or tabs, or a .gz of it. Every cell is a string.

    The header is the first row with all `required` columns and any of `one_of`, whatever their case
    and spacing; they and the `optional` ones come back under the spelling given here. Whatever
    stands above the header is skipped. A blank line is a row only where there is a single column.
    """
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = read_lines(path)
    columns = _Columns(required, optional, aliases or {}, one_of)

    # A header of one column does not show the delimiter, so the rows decide.
    faults = []
    for header in _find_headers(path, lines, columns):
        try:
            rows = _read_rows(path, lines, header)
        except CxrgenError as fault:
            faults.append(fault)
            continue
        if not keep_empty_rows:
            rows = [row for row in rows if not _is_empty(row)]
        return _name_columns(path, header, rows, columns)
    raise faults[0]


def read_user_column(path: Path) -> list[str]:
    """A table of one column and no header, or plain lines. A blank line is an empty cell."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = read_lines(path)
    cells = None
    for delimiter in DELIMITERS:
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        widths = [sum(bool(cell.strip()) for cell in row) for row in rows if not _is_empty(row)]
        # Prose has a space after its commas, and a table has none.
        is_prose = any(cell.startswith(" ") for row in rows for cell in row[1:])
        if min(widths, default=0) > 1 and not is_prose:
            raise NoHeaderError(f"{path} has several columns and no header that is known.")
        if cells is None and all(_is_empty(row[1:]) for row in rows):
            cells = [row[0] if row else "" for row in rows]
    return [line.rstrip("\n") for line in lines] if cells is None else cells


def read_user_parquet(
    path: Path,
    required: Sequence[str],
    *,
    optional: Sequence[str] = (),
    aliases: Aliases | None = None,
) -> pd.DataFrame:
    """The named columns of a Parquet file, as `read_user_table` would give them."""
    columns = _Columns(required, optional, aliases or {})
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream)
            cells = [
                c for c in file.schema_arrow.names if columns.name(c) in (*required, *optional)
            ]
            if missing := columns.missing(cells):
                raise CxrgenError(
                    f"{path} has no column {' or '.join(map(repr, missing))}. It needs: {columns}."
                )
            columns.check_distinct(path, cells)
            table = file.read(cells)
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise CxrgenError(f"{path} cannot be read as Parquet: {cause}. Check the file.") from error
    frame = pd.DataFrame({columns.name(cell): _as_text(path, table, cell) for cell in cells})
    return frame[(frame != "").any(axis=1)].reset_index(drop=True)


def _as_text(path: Path, table: pa.Table, name: str) -> "pd.Series[str]":
    column = table[name]
    try:
        # pandas saves whole numbers as floats where a cell is empty.
        if pa.types.is_floating(column.type):
            column = column.cast(pa.int64())
        return pd.Series(column.cast(pa.large_string()).fill_null("").to_pylist(), dtype=str)
    except pa.ArrowException as error:
        raise CxrgenError(
            f"{path}: the column {name!r} holds {column.type}. Save it as text, one value a cell."
        ) from error


def fold_name(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def _is_empty(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def read_lines(path: Path) -> list[str]:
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


def _find_headers(path: Path, lines: list[str], columns: _Columns) -> list[_Header]:
    """The header under each delimiter that gives it the most columns."""
    headers, seen = [], []
    for delimiter in DELIMITERS:
        rows = list(_first_rows(lines, delimiter))
        seen += rows
        pairs = list(zip(rows, [*rows[1:], None], strict=False))
        if columns.one_of:  # One name is little to go by: a note above may start "Generated,".
            pairs.sort(key=lambda pair: -columns.known(pair[0].cells))
        for row, below in pairs:
            # A title can be the very word that names the only required column.
            is_title = (
                row.width == 1 and below and below.width > 1 and not columns.missing(below.cells)
            )
            if not columns.missing(row.cells) and not is_title:
                headers.append(row)
                break
    if headers:
        if columns.one_of:
            most = max(columns.known(header.cells) for header in headers)
            headers = [header for header in headers if columns.known(header.cells) == most]
        widest = max(header.width for header in headers)
        return [header for header in headers if header.width == widest]
    if not seen:
        raise NoHeaderError(f"{path} is empty. It needs a header with: {columns}.")
    # The message quotes no cell: without a header, the nearest row could be a patient's report.
    missing = min((columns.missing(row.cells) for row in seen), key=len)
    raise NoHeaderError(
        f"{path} has no column {' or '.join(map(repr, missing))}. It needs a "
        f"header with: {columns} (split by commas, semicolons or tabs)."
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
            f"{path}, line {line}: a quote is not closed where its cell ends ({error}). "
            'Close the quote, and write a quote inside a cell as "".'
        ) from error
    return rows


def _name_columns(
    path: Path, header: _Header, rows: list[list[str]], columns: _Columns
) -> pd.DataFrame:
    cells = {
        index: cell if cell.strip() else f"Unnamed: {index}"
        for index, cell in enumerate(header.cells)
        if cell.strip() or any(row[index].strip() for row in rows)
    }
    columns.check_distinct(path, list(cells.values()))
    return pd.DataFrame(
        {
            columns.name(cell): pd.Series([row[index] for row in rows], dtype=str)
            for index, cell in cells.items()
        }
    )
