"""Digests of what a training job reads, which stay the same when it is written again."""

import hashlib
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import digest
from cxrgen.runtime.shards import INDEX_SUFFIX, IndexedArray
from cxrgen.runtime.store.entries import (
    PROVENANCE_FILE,
    SIDE_FILES,
    is_backbone,
    visible_files,
    weights_digest,
)

# Where the films lie. Training reads them from the packed array.
_PATH_COLUMNS = ("frontal", "lateral")
# No stage learns from these files of a folder.
_UNREAD = (PROVENANCE_FILE, "history.parquet", *SIDE_FILES)


def input_digest(path: Path, skip: Collection[str] = _UNREAD) -> str:
    """Of a file, or of a folder without the files that `skip` names."""
    if path.is_dir():
        files = (file for file in visible_files(path) if file.name not in skip)
        # The other weights name their frozen backbones by content.
        return digest(
            {file.name: input_digest(file, skip) for file in files if not is_backbone(file)}
        )
    readers = {".parquet": _table, ".safetensors": weights_digest, INDEX_SUFFIX: _index}
    try:
        return readers.get(path.suffix, _bytes)(path)
    except (ValueError, pa.ArrowException) as error:
        raise CxrgenError(f"{path} is damaged: {error}. Make it again.") from error


def _bytes(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _table(path: Path) -> str:
    """Of the values, since the bytes name the version of pyarrow."""
    table = pq.read_table(path)
    # A later format's blank column changes nothing that a model has learnt from.
    blank = [name for name in table.column_names if table[name].null_count == len(table) > 0]
    names = [name for name in table.column_names if name not in (*_PATH_COLUMNS, *blank)]
    return digest({name: _column(table[name].combine_chunks()) for name in names})


def _column(values: pa.Array) -> str:
    if pa.types.is_list(values.type):
        return digest([_column(values.value_lengths()), _column(values.flatten())])
    if pa.types.is_floating(values.type):
        return hashlib.sha256(values.to_numpy(zero_copy_only=False).tobytes()).hexdigest()
    return digest(values.to_pylist())


def _index(path: Path) -> str:
    return IndexedArray.read(path).digest
