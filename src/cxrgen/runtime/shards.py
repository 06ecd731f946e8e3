"""A source's cache of pixels and features, and the indexes through which cohorts read it.

There is a shard for each image size, and one for each network and grid. Pixels are found by the
file's path, size and times. Features are found by the pixels, the network's weights and its
precision. A row that is lost is computed again, in the precision that the index records.

Shards are read and not mapped, since a mapped file that is cut short or deleted on another node
kills the job.
"""

import fcntl
import hashlib
import io
import json
import logging
import os
import struct
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from cxrgen.artifacts.atomic import atomic_path, unwritable
from cxrgen.artifacts.parquet import Artifact

logger = logging.getLogger(__name__)

SHARDS = "shards-1"  # A folder of the cache. The number is the version of its format.
INDEX_SUFFIX = ".index"
# A row for each study and view. `pixels` is the film's `row_digest`, and its key in every shard.
_INDEX = Artifact(
    "array-index", {"path": pa.string(), "correction": pa.list_(pa.int8()), "pixels": pa.string()}
)
_ENTRY = struct.Struct("<8s8sQQ")  # A key, and the digest, offset and length of its row.
# These are loaded by name, so that a job imports neither a decoder nor torch until it needs one.
_LOST_FILMS = "cxrgen.images.packing:LostFilms"
_LOST_FEATURES = "cxrgen.methods.features:LostFeatures"


class Shard:
    """Rows of bytes by key, in two files that only grow: NAME.rows, and NAME.keys to find them.

    A row counts only once it has matched its digest. So whatever a kill, a full disk, a lock that
    failed or later damage leaves is merely missing, and is added again.
    """

    def __init__(self, cache: Path, name: str) -> None:
        self.name = name
        self._rows_file = cache / SHARDS / f"{name}.rows"
        self._keys_file = cache / SHARDS / f"{name}.keys"
        self._descriptor = -1  # It stays open, so checked rows outlast the file's deletion.
        self._forget()

    def __del__(self) -> None:
        with suppress(OSError):
            os.close(self._descriptor)

    def holds(self, keys: Iterable[str]) -> bool:
        self._refresh()
        return all(map(self._find, keys))

    def fill(self, keys: Sequence[str], rows: NDArray[Any]) -> list[int]:
        """Read the end of each key's row into `rows`, and return the places of those it lacks."""
        if all(map(self._read, keys, rows)):
            return []
        self._refresh()
        return [place for place, key in enumerate(keys) if not self._read(key, rows[place])]

    def get(self, key: str) -> bytes | None:
        """A whole row, for a reader that does not know its length."""
        span = self._find(key) if self._find(key) or self.holds([key]) else None
        return span and os.pread(self._descriptor, span[1], span[0])

    def add(self, rows: Mapping[str, NDArray[Any]]) -> None:
        """A row that is there already gets only its new key. Its digest also serves as a key."""
        try:
            self._keys_file.parent.mkdir(parents=True, exist_ok=True)
            with self._keys_file.open("ab") as keys:
                with suppress(OSError):  # A file system without locks.
                    fcntl.flock(keys, fcntl.LOCK_EX)
                entries = self._append(rows)
                size = keys.seek(0, os.SEEK_END)
                if torn := size % _ENTRY.size:
                    keys.truncate(size - torn)
                keys.write(entries)
        except OSError as error:
            raise unwritable(self._rows_file, error.strerror) from error

    def _append(self, rows: Mapping[str, NDArray[Any]]) -> bytes:
        entries, appended = b"", dict[str, tuple[int, int]]()
        with self._rows_file.open("ab") as file:
            self._refresh()
            for key, row in rows.items():
                digest = row_digest(row)
                if not (span := appended.get(digest) or self._find(digest)):
                    span = appended[digest] = file.tell(), row.nbytes
                    file.write(row.tobytes())
                entries += _ENTRY.pack(bytes.fromhex(key), bytes.fromhex(digest), *span)
        return entries

    def _read(self, key: str, row: NDArray[Any]) -> bool:
        try:
            span = self._find(key)
            start = span and span[0] + span[1] - row.nbytes
            return (
                start is not None and os.preadv(self._descriptor, [row.data], start) == row.nbytes
            )
        except OSError:
            return False

    def _find(self, key: str) -> tuple[int, int] | None:
        """The offset and length of a whole row. It is checked when it is first asked for."""
        digest = self._digests.get(key, key)
        if digest not in self._checked and digest in self._spans:
            offset, length = self._spans[digest]
            with suppress(OSError):
                is_inside = offset + length <= os.fstat(self._descriptor).st_size
                if is_inside and _digest(os.pread(self._descriptor, length, offset)) == digest:
                    self._checked[digest] = offset, length
        return self._checked.get(digest)

    def _refresh(self) -> None:
        """Learn of the rows that any job has added since the last time."""
        with suppress(OSError), self._keys_file.open("rb") as keys:
            earlier, self._descriptor = self._descriptor, os.open(self._rows_file, os.O_RDONLY)
            if earlier >= 0:
                if not os.path.sameopenfile(earlier, self._descriptor):
                    self._forget()
                os.close(earlier)
            keys.seek(self._entries_read * _ENTRY.size)
            while len(entry := keys.read(_ENTRY.size)) == _ENTRY.size:
                key, digest, offset, length = _ENTRY.unpack(entry)
                self._digests[key.hex()], self._spans[digest.hex()] = digest.hex(), (offset, length)
                self._entries_read += 1

    def _forget(self) -> None:
        self._entries_read = 0
        self._digests: dict[str, str] = {}  # By key.
        self._spans: dict[
            str, tuple[int, int]
        ] = {}  # By digest. A later entry replaces an earlier.
        self._checked: dict[str, tuple[int, int]] = {}


@dataclass(frozen=True, eq=False)
class IndexedArray:
    """A cohort's films or features, [studies, views, ...], which lie in a shard of the cache.

    The index also says how they were made, so that reading computes again what the cache has lost.
    """

    films: pd.DataFrame  # In the columns of _INDEX.
    shape: Sequence[int]
    dtype: str
    digest: str  # The `array_digest` of the values that were first computed.
    shard: str
    image_size: int
    cache: Path
    working_folder: Path = Path()  # The paths of the films and of the weights start there.
    backbone: dict[str, Any] | None = None  # Of features: settings, weights, precision, device.
    # The last studies may be of other sources. For each: how many, its shard, and the way from
    # `cache` to that source's.
    added: Sequence[tuple[int, str, str]] = ()

    @classmethod
    def read(cls, path: Path) -> Self:
        described = json.loads(_INDEX.notes(path)[0])
        for name in ("cache", "working_folder"):
            described[name] = Path(os.path.normpath(path.parent / described[name]))
        return cls(_INDEX.read(path), **described)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """One index of several sources' studies, whose rows stay in their own caches."""
        first, *others = parts
        if not others:
            return first
        return replace(
            first,
            films=pd.concat([part.films for part in parts], ignore_index=True),
            shape=(sum(map(len, parts)), *first.shape[1:]),
            digest=_digest(" ".join(part.digest for part in parts).encode()),
            added=[(len(p), p.shard, os.path.relpath(p.cache, first.cache)) for p in others],
        )

    @cached_property
    def parts(self) -> list[Self]:
        """The indexes that were joined, without their digests."""
        if not self.added:
            return [self]
        own = len(self) - sum(studies for studies, _, _ in self.added)
        parts, start, views = [], 0, self.shape[1]
        for studies, shard, cache in [(own, self.shard, "."), *self.added]:
            films = self.films[start : (start := start + studies * views)].reset_index(drop=True)
            shape, folder = (studies, *self.shape[1:]), Path(os.path.normpath(self.cache / cache))
            part = replace(self, films=films, shape=shape, shard=shard, cache=folder)
            parts.append(replace(part, digest="", added=()))
        return parts

    def write(self, path: Path) -> None:
        """Folders are named from the index's, so that a run can be moved."""
        described = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        for name in ("cache", "working_folder"):
            described[name] = os.path.relpath(described[name], path.parent)
        _INDEX.write(self.films, path, notes=[json.dumps(described)])

    def export(self, path: Path) -> None:
        """Write the whole array as a .npy file, holding one study at a time."""
        with atomic_path(path) as draft, draft.open("wb") as file:
            file.write(_npy_header(self.shape, self.dtype))
            file.writelines(self[study].tobytes() for study in range(len(self)))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, studies: Any) -> NDArray[Any]:
        """As numpy indexes the axes of studies and views. The result is a copy."""
        numbers = self._numbers[studies]
        return self.rows(np.ravel(numbers)).reshape(*np.shape(numbers), *self.shape[2:])

    def rows(self, numbers: NDArray[np.int64]) -> NDArray[Any]:
        """By their numbers in `films`."""
        rows = np.empty((len(numbers), *self.shape[2:]), self.dtype)
        if self.added:
            for part in self.parts:
                if (inside := (numbers >= 0) & (numbers < len(part.films))).any():
                    rows[inside] = part.rows(numbers[inside])
                numbers = numbers - len(part.films)
        elif lost := self._shard.fill(self.pixel_digests.ravel()[numbers].tolist(), rows):
            rows[lost] = self._recompute(numbers[lost])
        return rows

    def source_films(self) -> Self:
        """The films that these features are of."""
        shape, shard = (*self.shape[:2], *[self.image_size] * 2), pixel_shard(self.image_size)
        return replace(self, shape=shape, dtype="uint8", digest="", shard=shard, backbone=None)

    @cached_property
    def pixel_digests(self) -> NDArray[Any]:
        """[studies, views]"""
        return np.array(self.films["pixels"], dtype=object).reshape(self.shape[:2])

    @cached_property
    def _numbers(self) -> NDArray[np.int64]:
        return np.arange(len(self.films)).reshape(self.shape[:2])

    @cached_property
    def _shard(self) -> Shard:
        return Shard(self.cache, self.shard)

    @cached_property
    def _recompute(self) -> Any:
        """A function from the numbers of lost rows to their values."""
        logger.info("%s lacks rows of %s, so they are computed again.", self.cache, self.shard)
        return resolve_name(_LOST_FEATURES if self.backbone else _LOST_FILMS)(self)


StudyArray = NDArray[Any] | IndexedArray


def open_array(path: Path) -> StudyArray:
    """An index, or a whole .npy array such as earlier releases wrote."""
    if path.suffix == INDEX_SUFFIX:
        return IndexedArray.read(path)
    array: NDArray[Any] = np.load(path, mmap_mode="r")
    return array


def present_array(path: Path) -> Path | None:
    """The file itself, or the index that has since taken the place of a whole array."""
    return next(filter(Path.is_file, [path.with_suffix(INDEX_SUFFIX), path]), None)


def pixel_shard(image_size: int) -> str:
    return f"pixels-{image_size}"


def row_digest(row: NDArray[Any]) -> str:
    return _digest(row.tobytes())


def array_digest(blocks: Iterable[NDArray[Any]], shape: Sequence[int], dtype: str) -> str:
    """That of the .npy file of these blocks, by which earlier releases keyed their models."""
    running = hashlib.sha256(_npy_header(shape, dtype))
    for block in blocks:
        running.update(block.tobytes())
    return running.hexdigest()[:16]


def _npy_header(shape: Sequence[int], dtype: str) -> bytes:
    header = io.BytesIO()
    described = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": tuple(shape)}
    npy.write_array_header_1_0(header, described)
    return header.getvalue()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
