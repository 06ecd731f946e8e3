"""Users' tables, read and written as their suffix says. Any other suffix means delimited text."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, time
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cxrgen.artifacts.atomic import atomic_path, write_text
from cxrgen.artifacts.spreadsheet import Sheet, read_sheets, write_csv, write_xlsx
from cxrgen.artifacts.table_header import HEADER_SEARCH_ROWS, Columns, Row, find_header
from cxrgen.artifacts.text_files import UTF8, read_json_documents
from cxrgen.artifacts.user_tables import (
    NumberedTable,
    check_is_table,
    read_delimited,
    read_delimited_rows,
    row_numbers,
)
from cxrgen.errors import CxrgenError

PARQUET_SUFFIXES = (".parquet", ".pq")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_TYPED_SUFFIXES = (*PARQUET_SUFFIXES, *JSON_SUFFIXES, *WORKBOOK_SUFFIXES)
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *_TYPED_SUFFIXES)
# Above this, a spreadsheet or a float has lost a number's last digits.
_MAX_EXACT_NUMBER = 2**53

Values = Sequence[Any]  # The cells of one column.


def table_suffix(path: Path) -> str:
    """The suffix in lower case, ignoring a final `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(
    path: Path, required: Sequence[str], *, optional: Sequence[str] = (), encoding: str = UTF8
) -> pd.DataFrame:
    """These columns as text, under the spelling given here, whatever their case and spacing."""
    return read_numbered(path, Columns(required, optional), encoding).whole(path)


def read_numbered(
    path: Path, columns: Columns, encoding: str = UTF8, keep_empty_rows: bool = False
) -> NumberedTable:
    """The columns that are asked for are text. Others, if kept, are as the file has them."""
    suffix = table_suffix(path)
    numbers: list[int] = []
    if suffix in WORKBOOK_SUFFIXES:
        given, numbers = _read_workbook(path, columns)
    elif suffix in PARQUET_SUFFIXES:
        given = _read_parquet(path, columns)
    elif suffix in JSON_SUFFIXES:
        given = _read_json(path, columns, encoding)
    else:
        return read_delimited(path, columns, encoding, keep_empty_rows)
    table = pd.DataFrame(
        {
            name: _text_column(path, name, values)
            if name in (*columns.required, *columns.optional, *columns.one_of)
            else pd.Series(values, dtype=object)
            for name, values in given.items()
        }
    )
    table = table.set_axis(numbers or range(1, len(table) + 1))
    if not keep_empty_rows:
        table = table[table.map(lambda cell: bool(as_text(cell).strip())).any(axis=1)]
    return NumberedTable(table)


def read_headerless(path: Path, encoding: str = UTF8) -> list[list[str]]:
    """The rows of a text file, or of a workbook's first sheet that has any, equally long."""
    if table_suffix(path) not in WORKBOOK_SUFFIXES:
        return read_delimited_rows(path, encoding)
    sheet = next(filter(None, read_sheets(path)), {})
    _, columns = _below(path, sheet, 0, _places(sheet))
    return [[*map(as_text, row)] for row in zip(*columns, strict=True)]


def read_parquet_records(path: Path) -> list[dict[str, Any]]:
    """The rows, without images and arrays of numbers, which can be most of a file."""
    with _parquet_file(path) as file:
        leaves = [file.schema.column(place) for place in range(len(file.schema))]
        wanted = [
            leaf.path
            for leaf in leaves
            if leaf.logical_type.type == "STRING"
            or not (leaf.physical_type.endswith("BYTE_ARRAY") or leaf.max_repetition_level)
        ]
        records: list[dict[str, Any]] = file.read(wanted).to_pylist()
        return records


def check_writable(path: Path) -> None:
    """Commands call this before their work, so that a wrong name fails at once."""
    suffix, is_gzipped = table_suffix(path), path.suffix.lower() == ".gz"
    if suffix in WORKBOOK_SUFFIXES[1:] or (is_gzipped and suffix in _TYPED_SUFFIXES):
        raise CxrgenError(
            f"{path}: a table cannot be written in this format. End the name in .csv, .tsv, "
            ".xlsx, .parquet, .json or .jsonl."
        )


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write atomically, without the index. No text becomes a formula or a number."""
    check_writable(path)
    suffix, path = table_suffix(path), path.resolve()  # A link is followed, not replaced.
    if suffix == ".xlsx":
        write_xlsx([list(frame.columns), *_rows(frame, nested_as_text=True)], path)
    elif suffix in PARQUET_SUFFIXES:
        with atomic_path(path) as draft:
            pq.write_table(pa.table({name: _as_array(frame[name]) for name in frame}), draft)
    elif suffix in JSON_SUFFIXES:
        records = [_as_json(dict(zip(frame, row, strict=True))) for row in _rows(frame)]
        lines = "".join(f"{record}\n" for record in records)
        write_text("[\n" + ",\n".join(records) + "\n]\n" if suffix == ".json" else lines, path)
    else:
        write_csv(frame, path, "\t" if suffix == ".tsv" else ",")


def as_text(value: object) -> str:
    """A cell as a spreadsheet shows it, so that the float 7.0 is "7"."""
    value = _plain(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else _as_json(value) if _is_nested(value) else str(value)


def _plain(value: Any) -> Any:
    """The value as a built-in type, or None if it is missing or not finite."""
    value = value.tolist() if hasattr(value, "tolist") else value
    is_missing = value is pd.NA or value is pd.NaT
    return None if is_missing or (isinstance(value, float) and not math.isfinite(value)) else value


def _is_nested(value: object) -> bool:
    return isinstance(value, list | tuple | dict)


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=as_text)


def _rows(frame: pd.DataFrame, nested_as_text: bool = False) -> Iterator[list[Any]]:
    for row in frame.itertuples(index=False, name=None):
        yield [as_text(c) if nested_as_text and _is_nested(c) else c for c in map(_plain, row)]


def _as_array(column: "pd.Series[Any]") -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # A Parquet column has one type.
        return pa.array(map(as_text, column), pa.string())


def _text_column(path: Path, name: str, values: Values) -> "pd.Series[str]":
    for value in map(_plain, values):
        if _is_nested(value) or isinstance(value, bytes):
            raise CxrgenError(
                f"{path}: the column {name!r} holds {type(value).__name__} values. Save it as "
                "text, one value a cell."
            )
        if isinstance(value, float) and abs(value) > _MAX_EXACT_NUMBER:
            raise CxrgenError(
                f"{path}: the column {name!r} holds numbers so long that their last digits are "
                "lost. Export it again as text."
            )
    return pd.Series([as_text(value) for value in values], dtype=str)


def _named(path: Path, cells: Sequence[str], columns: Columns) -> dict[int, str]:
    if columns.missing(cells):
        raise columns.not_found(path, [Row(cells, 1)] if cells else [])
    return columns.kept(path, dict(enumerate(cells)))


def _read_workbook(path: Path, columns: Columns) -> tuple[dict[str, Values], list[int]]:
    """The first sheet that has the header, and the numbers of the rows below that."""
    seen: list[Row] = []
    for sheet in read_sheets(path):
        places, top = _places(sheet), sorted(sheet)[:HEADER_SEARCH_ROWS]
        rows = [Row([as_text(sheet[n].get(place)) for place in places], n) for n in top]
        seen += rows
        if header := find_header(rows, columns):
            used = set(_places({n: row for n, row in sheet.items() if n > header.number}))
            names = columns.kept(path, header.headings(places, used))
            numbers, values = _below(path, sheet, header.number, list(names))
            return dict(zip(names.values(), values, strict=True)), numbers
    raise columns.not_found(path, seen)


def _places(sheet: Sheet) -> list[int]:
    return sorted(set[int]().union(*sheet.values()))


def _below(
    path: Path, sheet: Sheet, header: int, places: Sequence[int]
) -> tuple[list[int], list[Values]]:
    """The numbers of the rows below the header, and these columns of them."""
    filled = sorted(number for number in sheet if number > header)
    numbers = row_numbers(filled, header + 1, max(filled, default=header))
    check_is_table(path, len(numbers), len(places), sum(map(len, sheet.values())))
    rows = [sheet.get(number, {}) for number in numbers]
    return numbers, [[row.get(place) for row in rows] for place in places]


def _read_parquet(path: Path, columns: Columns) -> dict[str, Values]:
    with _parquet_file(path) as file:
        cells = file.schema_arrow.names
        names = _named(path, cells, columns)
        table = file.read([cells[place] for place in names])
        return {name: table[cells[place]].to_pylist() for place, name in names.items()}


@contextmanager
def _parquet_file(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with path.open("rb") as stream:
            yield pq.ParquetFile(stream)
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise CxrgenError(f"{path} cannot be read as Parquet: {cause}. Check the file.") from error


def _read_json(path: Path, columns: Columns, encoding: str) -> dict[str, Values]:
    documents = read_json_documents(path, encoding)
    records = [record for document in documents for record in _records(document, columns)]
    if not all(isinstance(record, dict) for record in records):
        raise CxrgenError(f"{path} is not a table. Save a list of objects, one for each row.")
    try:
        _as_json(records).encode()
    except UnicodeEncodeError as error:
        raise CxrgenError(f"{path} holds half of a surrogate pair. Export it again.") from error
    cells = list(dict.fromkeys(key for record in records for key in record))
    names = _named(path, cells, columns)
    check_is_table(path, len(records), len(names), sum(map(len, records)))
    return {name: [row.get(cells[place]) for row in records] for place, name in names.items()}


def _records(document: Any, columns: Columns) -> list[Any]:
    """The rows of a document: a list, one row, rows by key, or pandas' object of columns."""
    if not isinstance(document, Mapping):
        return document if isinstance(document, list) else [document]
    if not document or not all(map(_is_nested, document.values())):
        return [document]
    if columns.missing(list(document)) and all(isinstance(v, dict) for v in document.values()):
        return [{"key": key, **row} for key, row in document.items()]
    rows: dict[object, dict[str, Any]] = {}
    for name, column in document.items():
        for index, cell in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(index, {})[name] = cell
    return list(rows.values())
