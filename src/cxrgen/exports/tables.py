"""A file of reports, in any of the forms that other programs write, as one table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.artifacts.table_formats import (
    JSON_SUFFIXES,
    PARQUET_SUFFIXES,
    read_headerless,
    read_numbered,
    read_parquet_records,
    table_suffix,
)
from cxrgen.artifacts.table_header import Columns, NoHeaderError, fold_name
from cxrgen.exports.cells import as_cell, flattened, is_prose
from cxrgen.exports.headings import BARE, KEY, is_known
from cxrgen.exports.json_forms import read_records

# What `write_csv` puts before text that a spreadsheet would run.
_APOSTROPHE = re.compile(r"^'(?=[=@+-])")
# A line that starts with an id. A number and a space may as well start a report: "2 views".
_ID_AND_TEXT = re.compile(r"([^\s,;:|]{1,300})(?:\s*[\t,;:|]\s*|(?<!^\d)(?<!^\d\d)\s+|$)(.*)", re.S)
_RAREST = 0.05  # A column in fewer of the records is no part of the file's form.
_MAX_HEADING = 60


class _AnyHeader(Columns):
    """A header is a row with a heading that is known, or that the user named in `one_of`."""

    def name(self, cell: str) -> None:
        return None  # Every column keeps the file's own heading.

    def missing(self, cells: Sequence[str]) -> list[str]:
        return [] if self.known(cells) else ["report"]

    def known(self, cells: Sequence[str]) -> int:
        headings = {cell for cell in cells if len(cell) <= _MAX_HEADING}
        return sum(is_known(cell) or fold_name(cell) in self.one_of for cell in headings)


def read_export(path: Path, named: Iterable[str | None], encoding: str) -> pd.DataFrame:
    """Indexed by how a user finds each row. `named` are the headings that the user gave."""
    whole, suffix = [fold_name(name) for name in (KEY, *named) if name], table_suffix(path)
    if suffix in JSON_SUFFIXES:
        return flat_table(enumerate(read_records(path, whole, encoding), 1), whole, "entry {}")
    if suffix in PARQUET_SUFFIXES:
        return flat_table(enumerate(read_parquet_records(path), 1), whole, "row {}")
    try:
        header = _AnyHeader([], one_of=whole, keep_others=True)
        table = read_numbered(path, header, encoding, keep_empty_rows=True).whole(path)
        headings, rows, has_header = list(table.columns), table.to_numpy().tolist(), True
    except NoHeaderError:
        headings, rows, has_header = _without_known_header(read_headerless(path, encoding))
    records = (
        (number, dict(zip(headings, map(_unquoted, row), strict=True)))
        for number, row in enumerate(rows, 1)
        if len(headings) == 1 or any(map(as_cell, row))
    )
    return flat_table(records, whole, "row {} below the header" if has_header else "row {}")


def _unquoted(cell: object) -> object:
    return _APOSTROPHE.sub("", cell) if isinstance(cell, str) and cell[:1] == "'" else cell


def _without_known_header(rows: list[list[str]]) -> tuple[list[str], list[list[str]], bool]:
    """The headings, the rows, and whether the first row was a header of unusual names."""
    # pandas numbers the columns that have no name.
    top = rows[0] if rows else []
    is_numbered = top[top[:1] == [""] :] == [*map(str, range(sum(map(bool, top)) or 1))]
    if is_numbered and is_prose(row[-1] for row in rows[1:]):
        return [cell or "Unnamed: 0" for cell in top], rows[1:], True
    if all(len(row) == 1 for row in rows):
        rows = _with_ids_apart([row[0].strip() for row in rows])
    width = max(map(len, rows), default=1)
    if width == 1:
        return [BARE], rows, False
    first = next(number for number, row in enumerate(rows) if any(row))
    top, below = rows[first], rows[first + 1 :]
    if _is_header(top, below):
        return [cell or f"Unnamed: {place}" for place, cell in enumerate(top)], below, True
    return [f"column {place + 1}" for place in range(width)], rows, False


def _with_ids_apart(lines: list[str]) -> list[list[str]]:
    """Two cells a line if each line starts with an id of its own, and otherwise one."""
    matches = [_ID_AND_TEXT.fullmatch(line) if line else None for line in lines]
    ids = [match[1] for match in matches if match and re.search(r"\d", match[1])]
    has_header = bool(matches and matches[0] and is_known(matches[0][1]))
    has_ids = len(ids) + has_header == sum(map(bool, lines)) and 2 * len(set(ids)) > max(
        len(ids), 2
    )
    if has_ids and any(match and match[2] for match in matches):
        return [list(match.groups()) if match else ["", ""] for match in matches]
    return [[line] for line in lines]


def _is_header(top: list[str], below: list[list[str]]) -> bool:
    """It has no prose, and no digit where the cells below it are ids with digits."""
    if not below or len(set(top)) < len(top) or any(is_prose([cell]) for cell in top):
        return False
    return not any(
        re.search(r"\d", cell) and not is_prose(row[place] for row in below)
        for place, cell in enumerate(top)
    )


def flat_table(
    records: Iterable[tuple[int, Mapping[str, Any]]], whole: Sequence[str], place: str = "{}"
) -> pd.DataFrame:
    """From numbered records. `place` words a number for the index."""
    numbers, columns = [], defaultdict[str, dict[int, Any]](dict)
    for number, record in records:
        numbers.append(number)
        for name, cell in flattened(record, whole).items():
            columns[name][number] = cell
    kept = {
        name: list(map(cells.get, numbers))
        for name, cells in columns.items()
        if len(cells) >= _RAREST * len(numbers) or is_known(name) or fold_name(name) in whole
    }
    return pd.DataFrame(kept, list(map(place.format, numbers)), dtype=object)
