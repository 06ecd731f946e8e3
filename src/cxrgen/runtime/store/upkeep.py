"""Listing what the store holds, pruning it, and asking for a model to be trained again."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import Timeout

from cxrgen.errors import CxrgenError
from cxrgen.runtime.store.entries import (
    PROVENANCE_FILE,
    STORE,
    Entry,
    finished_entries,
    published_id,
    training_lock,
    unfinished_folder,
    visible_files,
)
from cxrgen.runtime.store.records import mark_unfinished

State = Literal["in use", "last", "unused", "unfinished", "running"]
_MODELS = "models/*/seed*"
_PUBLISHED = [
    f"cohorts/*/{fold}{own}" for fold in ("", "folds/*/") for own in (_MODELS, "stages/*/*/*")
]


@dataclass(frozen=True)
class Item:
    entry: Entry
    folder: Path
    state: State

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())


def items() -> list[Item]:
    if not STORE.is_dir():
        raise CxrgenError(f"There is no {STORE} in {Path.cwd()}. Go to a run's folder.")
    folders = (folder for pattern in _PUBLISHED for folder in STORE.parent.glob(pattern))
    in_use = set(map(published_id, folders))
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


def remove(item: Item) -> None:
    # This goes first, so that what a kill leaves of the folder is no entry.
    (item.folder / PROVENANCE_FILE).unlink()
    shutil.rmtree(item.folder)


def retire(folders: Sequence[Path]) -> None:
    """Have the next run train these anew. The models that they hold now stay in the store."""
    results = STORE.parent
    published = {at.resolve(): at for pattern in _PUBLISHED for at in results.glob(pattern)}
    for folder in folders:
        if folder.resolve() not in published:
            raise CxrgenError(f"{folder} is not the folder of a model or a stage under {results}.")
        if not published_id(folder):
            raise CxrgenError(f"{folder} is not in the store. Run `cxrgen run --keep-models`.")
    ids = set(map(published_id, folders))
    # The folders' own records too, since the store takes back from them what it has lost.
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


def _last_of_each_folder(entries: Sequence[Entry]) -> set[str]:
    """After a failed rerun, or a copy that found the disk full, the store has the only one."""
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
