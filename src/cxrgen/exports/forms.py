"""Reports in any of the forms that other programs write, in a file or in memory, as one table."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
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
from cxrgen.artifacts.text_files import read_json_documents
from cxrgen.exports.cells import as_cell, flattened, holds_prose
from cxrgen.exports.headings import BARE, IDS, KEY, is_known, names_reports
from cxrgen.sources.schemas import SPLIT_NAMES

# What `write_csv` puts before text that a spreadsheet would run.
_APOSTROPHE = re.compile(r"^'(?=[=@+-])")
# A line that starts with an id. A number and a space may as well start a report: "2 views".
_ID_AND_TEXT = re.compile(r"([^\s,;:|]{1,300})(?:\s*[\t,;:|]\s*|(?<!^\d)(?<!^\d\d)\s+|$)(.*)", re.S)
_RAREST = 0.05  # A column in fewer of the records is no part of the file's form.
_MAX_HEADING = 60
_IDS = set(map(fold_name, IDS))
_WRAPPERS = ("results", "data", "samples")

Record = dict[str, Any]


@dataclass(frozen=True)
class InMemory:
    """What a JSON file would hold, or a pandas table. It is read as that file would be."""

    path: Path  # The name that messages and results give it. There is no such file.
    content: Any


Source = Path | InMemory


class _Object(dict[str, Any]):
    """Keeps a repeated key, which `json` would drop without a word."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


class _AnyHeader(Columns):
    """A header is a row with a heading that is known, or that the user named in `one_of`."""

    def name(self, cell: str) -> None:
        return None  # Every column keeps the heading that the file gives it.

    def missing(self, cells: Sequence[str]) -> list[str]:
        return [] if self.known(cells) else ["report"]

    def known(self, cells: Sequence[str]) -> int:
        headings = {cell for cell in cells if len(cell) <= _MAX_HEADING}
        return sum(is_known(cell) or fold_name(cell) in self.one_of for cell in headings)


def read_export(source: Source, named: Iterable[str | None], encoding: str) -> pd.DataFrame:
    """A table whose index tells a user where each row is. `named` are the headings they gave."""
    whole = [fold_name(name) for name in (KEY, *named) if name]
    if isinstance(source, InMemory):
        return _json_table([_document(source)], whole)
    if table_suffix(source) in JSON_SUFFIXES:
        return _json_table(list(read_json_documents(source, encoding, _Object)), whole)
    if table_suffix(source) in PARQUET_SUFFIXES:
        return flat_table(enumerate(read_parquet_records(source), 1), whole, "row {}")
    try:
        header = _AnyHeader([], one_of=whole, keep_others=True)
        table = read_numbered(source, header, encoding, keep_empty_rows=True).whole(source)
        headings, rows, has_header = list(table.columns), table.to_numpy().tolist(), True
    except NoHeaderError:
        headings, rows, has_header = _without_known_header(read_headerless(source, encoding))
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
    if is_numbered and holds_prose(row[-1] for row in rows[1:]):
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
    """Two cells a line if each line starts with a distinct id, and otherwise one."""
    matches = [_ID_AND_TEXT.fullmatch(line) if line else None for line in lines]
    ids = [match[1] for match in matches if match and re.search(r"\d", match[1])]
    has_header = bool(matches and matches[0] and is_known(matches[0][1]))
    has_ids = len(ids) + has_header == sum(map(bool, lines))
    are_distinct = 2 * len(set(ids)) > max(len(ids), 2)
    if has_ids and are_distinct and any(match and match[2] for match in matches):
        return [list(match.groups()) if match else ["", ""] for match in matches]
    return [[line] for line in lines]


def _is_header(top: list[str], below: list[list[str]]) -> bool:
    """A header has no prose, and has digits only above a column of prose."""
    if not below or len(set(top)) < len(top) or any(holds_prose([cell]) for cell in top):
        return False
    return not any(
        re.search(r"\d", cell) and not holds_prose(row[place] for row in below)
        for place, cell in enumerate(top)
    )


def flat_table(
    records: Iterable[tuple[int, Mapping[str, Any]]], whole: Sequence[str], place: str = "{}"
) -> pd.DataFrame:
    """A table of numbered records. `place` formats each number for the index."""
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


def _document(source: InMemory) -> Any:
    content = source.content
    if isinstance(content, pd.Series):
        content = content.to_frame(BARE)
    if isinstance(content, pd.DataFrame):
        # An index may hold the ids. One of unnamed integers only says where the rows once stood.
        has_ids = any(content.index.names) or not pd.api.types.is_integer_dtype(content.index)
        is_column = not set(content.index.names).isdisjoint(content.columns)
        table = content.reset_index(drop=is_column or not has_ids)
        # As in a file, two columns with one heading are refused.
        Columns([], keep_others=True).kept(source.path, dict(enumerate(map(str, table.columns))))
        content = table.astype(object).where(table.notna(), None).to_dict("records")
    return _in_json_types(content if isinstance(content, Mapping) else list(content))


def _in_json_types(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return _Object([(str(key), _in_json_types(item)) for key, item in value.items()])
    if isinstance(value, list | tuple):
        return list(map(_in_json_types, value))
    return value if isinstance(value, str | int | float | None) else str(value)


def _json_table(documents: list[Any], named: Sequence[str]) -> pd.DataFrame:
    """Several documents are JSON Lines: a record each, unless each is an id with its report."""
    if documents[1:] and _is_records(documents) and documents[0].keys() & documents[1].keys():
        records = documents
    else:
        records = [record for document in documents for record in _records(document, named)]
    return flat_table(enumerate(records, 1), named, "entry {}")


def _records(value: Any, named: Collection[str]) -> list[Record]:
    if isinstance(value, list):
        return list(map(_record, value))
    if not isinstance(value, _Object):
        return [{BARE: value}]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return _split(value)
    texts = [key for key in value if names_reports(key) or fold_name(key) in named]
    if any(not _is_records(value[key]) for key in texts):
        return _transposed(value)
    if _is_records(value.get("annotations")):
        return _coco(value)
    if value and all(k.lower() in SPLIT_NAMES and _is_nested(v) for k, v in value.items()):
        return [{**row, "split": k} for k, v in value.pairs for row in _records(v, named)]
    # The results may stand beside notes on the run.
    lists = [item for item in value.values() if _is_records(item)]
    if len(lists) == 1 and (len(lists[0]) > 1 or texts):
        return list(lists[0])
    if len(wrapped := [value[key] for key in _WRAPPERS if _is_nested(value.get(key))]) == 1:
        return _records(wrapped[0], named)
    if not _IDS.isdisjoint(map(fold_name, value)):  # A record without its report.
        return _transposed(value)
    return [
        {**_record(item), KEY: key}
        for key, items in value.pairs
        for item in (items or [None] if isinstance(items, list) else [items])
    ]


def _record(item: Any) -> Record:
    if isinstance(item, list) and item[1:]:  # A row, such as [id, text].
        return {f"column {place}": cell for place, cell in enumerate(item, 1)}
    return item if isinstance(item, dict) else {BARE: item}


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _split(value: Record) -> list[Record]:
    """The rows of what pandas writes with `orient="split"`."""
    headings = [*map(str, value["columns"]), KEY]
    labelled = zip_longest(filter(_is_nested, value["data"]), value.get("index") or [])
    return [dict(zip(headings, [*(row or []), key], strict=False)) for row, key in labelled]


def _transposed(value: Record) -> list[Record]:
    """The rows of an object of columns, as pandas writes it. Any other object is one record."""
    plain = [name for name, column in value.items() if not _is_nested(column)]
    if any(map(is_known, plain)) or len(plain) == len(value):
        return [value]
    # What is not as long as the texts is a note on the run, such as its scores.
    columns = {name: column for name, column in value.items() if name not in plain}
    lengths = {len(column) for name, column in columns.items() if is_known(name)}
    value = {name: c for name, c in columns.items() if len(c) in lengths or not lengths}
    rows: dict[object, Record] = {}
    for name, column in value.items():
        for index, cell in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(index, {KEY: index} if isinstance(column, dict) else {})[name] = cell
    return list(rows.values())


def _coco(value: Record) -> list[Record]:
    """COCO's captions, each under its image's file name or id. A caption's `id` is dropped."""
    images = value["images"] if _is_records(value.get("images")) else []
    files = {str(image.get("id")): image.get("file_name") for image in images}
    return [
        {**{name: cell for name, cell in caption.items() if name != "id"}, "image_id": image}
        for caption in value["annotations"]
        for image in [files.get(str(caption.get("image_id"))) or caption.get("image_id")]
    ]
