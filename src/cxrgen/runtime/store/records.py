"""The record of how each result was made. It lies with the results, and lasts as long."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from cxrgen.artifacts.atomic import write_text
from cxrgen.artifacts.versioned import check_version
from cxrgen.runtime.digests import digest
from cxrgen.runtime.store.entries import STORE
from cxrgen.runtime.store.inputs import input_digest

FORMAT_VERSION = 1
RECORDS = STORE.with_name("records")
# It stands among the params, which is where Snakemake looks for a change.
_UNFINISHED = {"params": [repr("an unfinished job")]}

Record = dict[str, Any]  # The fields of Snakemake's own.


@cache
def read_record(output: str) -> Record | None:
    try:
        stored = json.loads(_path(output).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return None
    except ValueError:  # Emptied by a power cut.
        return _UNFINISHED
    check_version(_path(output), stored["format_version"], FORMAT_VERSION)
    return dict(stored["record"])


def write_record(output: str, record: Record) -> None:
    stored = {"format_version": FORMAT_VERSION, "output": output, "record": record}
    write_text(json.dumps(stored), _path(output))
    read_record.cache_clear()


def delete_record(output: str) -> bool:
    found = _path(output).is_file()
    _path(output).unlink(missing_ok=True)
    read_record.cache_clear()
    return found


def mark_unfinished(output: str) -> None:
    """Have the next run make this output, and all that follows from it."""
    write_record(output, _UNFINISHED)


def unfinished_outputs() -> Iterator[str]:
    for path in RECORDS.glob("*.json"):
        with suppress(ValueError):  # A power cut has emptied it.
            if (stored := json.loads(path.read_bytes()))["record"] == _UNFINISHED:
                yield stored["output"]


def move_result(old: Path, new: Path) -> None:
    """Rename a file so that nothing that was made from it reruns. `new` may be a copy already."""
    record = read_record(str(old))
    if not record or not old.is_file() or (new.exists() and input_digest(new) != input_digest(old)):
        return
    # The records come first, so that the next try can finish what a kill has cut short.
    for path in RECORDS.glob("*.json"):
        text = path.read_text(encoding="utf-8")
        if path != _path(str(old)) and json.dumps(str(old)) in text:
            write_text(text.replace(json.dumps(str(old)), json.dumps(str(new))), path)
    write_record(str(new), record)
    earliest = min(file.stat().st_mtime_ns for file in (old, new) if file.exists())
    if new.exists():
        old.unlink()
    else:
        old.replace(new)
    os.utime(new, ns=(earliest, earliest))
    delete_record(str(old))


def _path(output: str) -> Path:
    return RECORDS / f"{digest(output)}.json"


_FILE = Path(".snakemake") / "cxrgen" / "alive"


@contextmanager
def staying_alive() -> Iterator[None]:
    """The system releases the lock when this process ends, however it ends."""
    _FILE.parent.mkdir(parents=True, exist_ok=True)
    with _FILE.open("a+") as file:
        with suppress(OSError):  # A file system without locks.
            fcntl.flock(file, fcntl.LOCK_SH)
        yield


def may_be_alive() -> bool:
    """Also true where the file system cannot tell."""
    try:
        with _FILE.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return True
    return False
