"""The shapes in which reports are saved as JSON, each turned into a list of records."""

from collections.abc import Collection
from itertools import zip_longest
from pathlib import Path
from typing import Any

from cxrgen.artifacts.table_header import fold_name
from cxrgen.artifacts.text_files import read_json_documents
from cxrgen.exports.headings import BARE, IDS, KEY, is_known, names_reports
from cxrgen.sources.schemas import SPLIT_NAMES

Record = dict[str, Any]
_IDS = set(map(fold_name, IDS))
_WRAPPERS = ("results", "data", "samples")


class _Object(dict[str, Any]):
    """Keeps a repeated key, which `json` would drop without a word."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_records(path: Path, named: Collection[str], encoding: str) -> list[Record]:
    """`named` are the folded headings that the user gave."""
    documents = list(read_json_documents(path, encoding, _Object))
    if documents[1:] and _is_records(documents) and documents[0].keys() & documents[1].keys():
        return documents  # JSON Lines, unless each line is an id with its report.
    return [record for value in documents for record in _records(value, named)]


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
    """A caption's `id` is its own, not its image's. An image with a file name goes by that."""
    images = value["images"] if _is_records(value.get("images")) else []
    files = {str(image.get("id")): image.get("file_name") for image in images}
    return [
        {**{name: cell for name, cell in caption.items() if name != "id"}, "image_id": image}
        for caption in value["annotations"]
        for image in [files.get(str(caption.get("image_id"))) or caption.get("image_id")]
    ]
