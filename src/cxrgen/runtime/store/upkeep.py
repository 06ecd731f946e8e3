"""Listing what results/ holds, pruning it, and asking for a model to be trained again."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import Timeout

from cxrgen.errors import CxrgenError
from cxrgen.runtime.shards import INDEX_SUFFIX, SHARDS, IndexedArray, pixel_shard
from cxrgen.runtime.store.entries import (
    BACKBONES,
    PROVENANCE_FILE,
    STORE,
    Entry,
    finished_entries,
    published_id,
    training_lock,
    unfinished_folder,
    visible_files,
)
from cxrgen.runtime.store.records import (
    mark_unfinished,
    may_be_alive,
    read_record,
    unfinished_outputs,
)

State = Literal["in use", "last", "unused", "unfinished", "running"]
_MODELS = "models/*/seed*"
_PUBLISHED = [
    f"cohorts/*/{fold}{kind}" for fold in ("", "folds/*/") for kind in (_MODELS, "stages/*/*/*")
]
_RESULTS = STORE.parent
# `space` counts a file under the first of these that holds it, or a hard link to it.
_PARTS = (
    *("backbones", "language_models", "store"),
    *("sources/*/cache/answers", "sources/*/cache", "sources/*", "cohorts/*", "*"),
)
_DIGEST = "[0-9a-f]" * 16
# Earlier releases cached a file for each film in these.
_EARLIER_CACHE = (f"pixels/{_DIGEST}", f"features/{_DIGEST}", f"features/{_DIGEST}.lock")


@dataclass(frozen=True)
class Item:
    entry: Entry
    folder: Path
    state: State

    @property
    def size(self) -> int:
        """With its frozen backbones, which other entries may share."""
        return sum(status.st_size for status in _files_under(self.folder))


def items() -> list[Item]:
    in_use = set(map(published_id, _published_folders()))
    entries = finished_entries()
    last = _last_of_each_folder(entries)
    listed = []
    for entry in entries:
        state: State = "in use" if entry.id in in_use else "last" if entry.id in last else "unused"
        listed.append(Item(entry, entry.folder, state))
    for path in sorted(Path().glob(str(unfinished_folder("*") / PROVENANCE_FILE))):
        state = "running" if _is_running(path.parent.name) else "unfinished"
        listed.append(Item(Entry.read(path.parent), path.parent, state))
    return listed


def prunable(ids: Sequence[str], unfinished: bool) -> list[Item]:
    """Those named, or else those unused."""
    known = {item.entry.id: item for item in items()}
    for name in ids:
        if name not in known:
            raise CxrgenError(f"The store has no '{name}'. `cxrgen store list` gives the ids.")
        if known[name].state == "running":
            raise CxrgenError(f"{name} is being trained now. Stop its job first.")
    states = {"unfinished"} if unfinished else set()
    states |= set() if ids else {"unused"}
    return [item for name, item in known.items() if name in ids or item.state in states]


def space() -> Iterator[tuple[Path, int, int]]:
    """Each part of results/, with its count of files and their bytes on disk."""
    counted = set[tuple[int, int]]()
    for part in (path for pattern in _PARTS for path in _in_results(pattern)):
        sizes = {_inode(status): _on_disk(status) for status in _files_under(part)}
        if new := sizes.keys() - counted:
            yield part, len(new), sum(sizes[inode] for inode in new)
        counted |= new


def is_run_alive() -> bool:
    return Path(".snakemake/cxrgen").is_dir() and may_be_alive()


def unused_files(unfinished: bool = False) -> dict[Path, str]:
    """The cached files and backbones that no result uses, each with the reason.

    A live run may be about to use any shard or backbone, so then none is listed. If one starts
    later, it makes again what it lacks. Nor is one while a stopped job could go on from its rows,
    unless `unfinished`.
    """
    unused = {
        path: "an earlier release's cache"
        for pattern in _EARLIER_CACHE
        for path in _in_results(f"sources/*/cache/{pattern}")
    }
    stopped = any(output.endswith(INDEX_SUFFIX) for output in unfinished_outputs())
    if is_run_alive() or (stopped and not unfinished):
        return unused
    index_files = _in_results(f"cohorts/*/images/**/*{INDEX_SUFFIX}")
    used = {
        (index.cache / SHARDS / name).resolve()
        for file in index_files
        for index in IndexedArray.read(file).parts
        for name in (index.shard, pixel_shard(index.image_size))
    }
    folders = _published_folders()
    named = tuple(filter(None, map(_named_shards, folders)))
    for file in _in_results(f"sources/*/cache/{SHARDS}/*"):
        is_used = file.with_suffix("").resolve() in used or file.name.startswith(named)
        if file.suffix in (".rows", ".keys") and not is_used:
            unused[file] = "no cohort indexes it"
    for films in (file for file in index_files if file.stem == "films"):
        for file in films.parent.glob("features/**/*.npy"):
            if read_record(str(file)) and file.stat().st_mtime < films.stat().st_mtime:
                unused[file] = "an earlier release's features of other films"
    outputs = [*index_files, *folders, *(file for folder in folders for file in folder.iterdir())]
    read = {name for path in outputs for name in (read_record(str(path)) or {}).get("input") or ()}
    for file in BACKBONES.glob("*.safetensors"):
        if read_record(str(file)) and str(file) not in read:  # One without a record is the user's.
            unused[file] = "no result was made from it"
    return unused


def freed_by(paths: Iterable[Path]) -> int:
    """In bytes. A file that has a hard link elsewhere frees none."""
    files = [status for path in paths for status in _files_under(path)]
    links = Counter(map(_inode, files))
    gone = {_inode(status): status for status in files if links[_inode(status)] >= status.st_nlink}
    return sum(map(_on_disk, gone.values()))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        # This goes first, so that what a kill leaves of a store's folder is no entry.
        (path / PROVENANCE_FILE).unlink(missing_ok=True)
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def retire(folders: Sequence[Path]) -> None:
    """Have the next run train these anew. The models that they hold now stay in the store."""
    published = {folder.resolve(): folder for folder in _published_folders()}
    for folder in folders:
        if folder.resolve() not in published:
            raise CxrgenError(f"{folder} is not the folder of a model or a stage under {_RESULTS}.")
        if not published_id(folder):
            raise CxrgenError(f"{folder} is not in the store. Run `cxrgen run --keep-models`.")
    ids = set(map(published_id, folders))
    # The published records are marked too, since the store takes back from them what it has lost.
    records = {entry.folder: entry for entry in finished_entries()}
    records |= {folder: Entry.read(folder) for folder in folders}
    keys = {key for entry in records.values() if entry.id in ids for key in entry.keys}
    for place, entry in records.items():
        if entry.id in ids or keys.intersection(entry.keys):
            entry.keys, entry.retired = [], True
            entry.write(place)
    for folder in (published[folder.resolve()] for folder in folders):
        for output in [folder] if folder.match(_MODELS) else visible_files(folder):
            mark_unfinished(str(output))


def _in_results(pattern: str) -> list[Path]:
    if not _RESULTS.is_dir():
        raise CxrgenError(f"There is no {_RESULTS} in {Path.cwd()}. Go to a run's folder.")
    return sorted(_RESULTS.glob(pattern))


def _published_folders() -> list[Path]:
    return [folder for pattern in _PUBLISHED for folder in _in_results(pattern) if folder.is_dir()]


def _named_shards(folder: Path) -> str | None:
    """A model that fills shards of its own says how their names begin."""
    with suppress(OSError, ValueError, KeyError):
        return str(json.loads((folder / "model.json").read_bytes())["shards"])
    return None


def _files_under(path: Path) -> Iterator[os.stat_result]:
    below = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    for file in below if path.is_dir() else [path]:
        with suppress(FileNotFoundError):  # A running job has renamed it.
            yield file.lstat()


def _inode(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _on_disk(status: os.stat_result) -> int:
    return status.st_blocks * 512


def _last_of_each_folder(entries: Sequence[Entry]) -> set[str]:
    """The model that each folder last held. After a failed rerun, only the store has it."""
    uses = (
        (date, folder, entry.id)
        for entry in entries
        for folder, date in ({entry.made_for: entry.date} | entry.found_for).items()
    )
    return set({folder: name for _, folder, name in sorted(uses)}.values())


def _is_running(key: str) -> bool:
    try:
        with training_lock(key).acquire(blocking=False):
            return False
    except Timeout:
        return True
