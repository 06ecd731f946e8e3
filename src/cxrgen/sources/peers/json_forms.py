"""The shapes in which reports are saved as JSON, each turned into a list of records."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from cxrgen.artifacts.table_header import fold_name
from cxrgen.artifacts.text_files import read_json_documents
from cxrgen.sources.peers.columns import IDS, KEY
from cxrgen.sources.schemas import SPLIT_NAMES

Record = dict[str, Any]
_IDS = set(map(fold_name, IDS))


class _Object(dict[str, Any]):
    """Keeps a repeated key, which `json` would drop without a word."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_records(path: Path, texts: Collection[str], bare: str, encoding: str) -> list[Record]:
    """`texts` are the names that a report may have. A value without a name is called `bare`."""
    names, documents = set(map(fold_name, texts)), read_json_documents(path, encoding, _Object)
    return [record for value in documents for record in _records(value, names, bare)]


def _records(value: Any, texts: set[str], bare: str) -> list[Record]:
    if isinstance(value, list):
        return [_record(item, bare) for item in value]
    if not isinstance(value, _Object):
        return [{bare: value}]
    if any(fold_name(key) in texts and not _is_records(item) for key, item in value.items()):
        return _transposed(value)
    if _is_records(value.get("annotations")):
        return _coco(value)
    if value and all(k.lower() in SPLIT_NAMES and isinstance(v, list) for k, v in value.items()):
        return [{**_record(item, bare), "split": k} for k, v in value.pairs for item in v]
    lists = [item for item in value.values() if _is_records(item)]
    if len(lists) == 1 and len(lists[0]) > 1:  # The results, beside notes on the run.
        return list(lists[0])
    if not _IDS.isdisjoint(map(fold_name, value)):  # A record without its report.
        return _transposed(value)
    return [
        {**_record(item, bare), KEY: key}
        for key, items in value.pairs
        for item in (items or [None] if isinstance(items, list) else [items])
    ]


def _record(item: Any, bare: str) -> Record:
    return item if isinstance(item, dict) else {bare: item}


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _transposed(value: Record) -> list[Record]:
    """The rows of an object of columns, as pandas writes it. Any other object is one record."""
    if not all(isinstance(column, list | dict) for column in value.values()):
        return [value]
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
