"""Bringing a deleted model or stage back from the store, before Snakemake decides what to run."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cxrgen.errors import CxrgenError
from cxrgen.runtime.store.entries import Entry, finished_entries, visible_files
from cxrgen.runtime.store.snakemake_internals import Job, SnakemakeRun
from cxrgen.runtime.store.stage import STORED, Stage, folder_of


def restore_deleted(
    run: SnakemakeRun, tell: Callable[[str], None], complete: Callable[[Job], None]
) -> None:
    """A folder comes back with the time that it had, so nothing that was made from it reruns.

    One that the store cannot give is made again. `complete` adds the files that are not stored.
    """
    awaited: set[Path] = set()  # In a dry run: the folders that a real one would have by now.
    for job, _ in run.leading_to(_is_lost):
        if not _is_lost(job) or not (times := run.finished_at(job)):
            continue  # One that is unfinished, or whose params have changed, runs anyway.
        folder, stage = folder_of(job), Stage.of(job)
        missing = [path for path in stage.input_files.values() if not path.exists()]
        waits = bool(missing) and all(awaited & {path, path.parent} for path in missing)
        entry = None if missing else _stored(stage)
        if not entry and not waits:
            run.force(job)
        elif entry is None or run.is_dry():
            awaited.add(folder)
            tell(f"{folder} is missing. A run will take it from the store.")
        else:
            entry.publish_again(folder)
            try:
                complete(job)
            except CxrgenError:  # The job meets the same fault, and reports it.
                run.force(job)
                continue
            for output, time in times.items():
                os.utime(output, (time, time))
            tell(f"{folder} was missing, and is back from the store.")


def _is_lost(job: Job) -> bool:
    """Whether it trains, and its folder or one of the files in it is gone."""
    if job.params.get(STORED) is None:
        return False
    folder = folder_of(job)
    if not all(Path(output).exists() for output in job.output) or not any(visible_files(folder)):
        return True
    with suppress(CxrgenError):  # A folder of the first release lists no files.
        return not all((folder / name).exists() for name in Entry.read(folder).stored_files)
    return False


def _stored(stage: Stage) -> Entry | None:
    with suppress(CxrgenError):  # What is damaged is left to the job, which may mend it or say so.
        found = [entry for entry in finished_entries() if stage.key in entry.keys]
        if found and found[-1].is_whole_in(found[-1].folder):
            return found[-1]
    return None
