"""Noticing a film that was replaced in place, without walking its collection.

A job lists the films that it read, with the mark that it was given as a param. Planning gives it
the same mark until one of those films changes, and Snakemake then reruns the job.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import digest

WATCHED = Artifact("watched-films", {"path": pa.string(), "state": pa.string()})
# This file is no output of the rule, since Snakemake deletes those when a job fails.
WATCHED_FILE = "watched_films.parquet"


def watch_films(paths: Iterable[str], mark: str, folder: Path) -> None:
    states = [(path, _state(path)) for path in sorted(set(paths))]
    table = pd.DataFrame(states, columns=list(WATCHED.columns))
    WATCHED.write(table, folder / WATCHED_FILE, [mark])


def current_mark(folder: Path) -> str:
    """A missing film leaves the mark alone: its pixels are cached, and its disk may be offline."""
    file = folder / WATCHED_FILE
    if not file.is_file():
        return ""
    try:
        watched, (mark,) = WATCHED.read(file), WATCHED.notes(file)
    except CxrgenError:
        return "unreadable"
    states = ((path, old, _state(path)) for path, old in watched.to_numpy())
    changed = [(path, new) for path, old, new in states if new not in (old, "")]
    return digest([mark, changed]) if changed else mark


def _state(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 - A Path costs too much for so many.
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
