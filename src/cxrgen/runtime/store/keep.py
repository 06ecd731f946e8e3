"""Keeping trained models when the code has changed. It works on the jobs that Snakemake planned.

If a folder's model does not fit the settings and an earlier one in the store does, that one is put
back. A folder without provenance.json is taken into the store with `code` and `versions` null. Its
settings are checked against .snakemake/, or taken on trust if that is gone.
"""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.errors import CxrgenError
from cxrgen.runtime.store.entries import (
    KEEP_VARIABLE,
    Entry,
    copy_files,
    finished_entries,
    published_id,
)
from cxrgen.runtime.store.released import has_inputs_of, is_of_released_code, trains_as_released
from cxrgen.runtime.store.snakemake_internals import Job, SnakemakeRun
from cxrgen.runtime.store.stage import STORED, Stage, folder_of

# The names under which params hold a digest of code or of labelling rules.
_CODE = ("code", "rules", "labeler")
_DIGEST = re.compile("[0-9a-f]{16}")


def is_keeping() -> bool:
    return bool(os.environ.get(KEEP_VARIABLE))


def before_jobs(
    run: SnakemakeRun, tell: Callable[[str], None], complete: Callable[[Job], None]
) -> None:
    """Keep the models and stop, if asked. Otherwise save what Snakemake is about to delete.

    `complete` adds the side files to a folder that was taken from the store.
    """
    if is_keeping():
        _keep(run, tell, complete)
        raise SystemExit(0)
    for job in filter(_trains, run.jobs_to_run()):
        take_back(folder_of(job))
        if _has_no_provenance(job):
            recorded = run.recorded_params(job)
            _take_in(job, same_settings=recorded is not None and _same_settings(job, recorded))
    if released := list(filter(is_of_released_code, finished_entries())):
        for stage in map(Stage.of, filter(_trains, run.jobs_to_run())):
            if trains_as_released(stage):
                with suppress(CxrgenError):  # A damaged input must not stop the run that mends it.
                    _give_key(stage, released, published_id(stage.folder))


def take_back(folder: Path) -> None:
    """Store a published model again if its entry is missing or damaged."""
    if not published_id(folder):
        return
    entry = Entry.read(folder)
    with suppress(CxrgenError):
        entry = Entry.read(entry.folder)  # It may have been retired, or kept for other code.
        if entry.is_whole_in(entry.folder):
            return
    if entry.is_whole_in(folder):
        with atomic_path(entry.folder) as draft:
            copy_files(folder, draft, entry.stored_files)
            entry.write(draft)


def agree(old: Any, new: Any, name: str = "") -> bool:
    """Equal but for digests of code and rules, and for settings that only one version has."""
    if isinstance(old, dict) and isinstance(new, dict):
        shared = old.keys() & new.keys()
        return all(agree(old[key], new[key], key) for key in shared) and bool(shared or old == new)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(agree, old, new))
    is_code = name in _CODE and all(_DIGEST.fullmatch(str(value)) for value in (old, new))
    return is_code or bool(old == new)


def _keep(run: SnakemakeRun, tell: Callable[[str], None], complete: Callable[[Job], None]) -> None:
    """Record the models, and all that they were made from, as made by today's code."""
    remade: set[Job] = set()
    for job, dependencies in run.leading_to(_trains):
        recorded = run.recorded_params(job)
        same_settings = _same_settings(job, recorded or [])
        if remade & dependencies:
            remade.add(job)
        if _trains(job):
            take_back(folder_of(job))
            if same_settings and _has_no_provenance(job):
                _take_in(job, same_settings)
            held = published_id(folder_of(job))
            if entry := _give_key(Stage.of(job), finished_entries(), held):
                if entry.id != held:
                    entry.publish_again(folder_of(job))
                    complete(job)
                run.record_as_finished(job)
                tell(_kept(folder_of(job), entry, entry.id != held, job in remade))
            else:
                remade.add(job)
                tell(f"Not kept: {folder_of(job)}. No model has these settings and inputs.")
        elif not same_settings:
            remade.add(job)
            tell(f"Not kept: {job.output[0]}. It is unfinished, or its settings have changed.")
        elif recorded is not None or _exists(job):
            run.renew_params(job)
            if run.has_new_input(job):
                remade.add(job)
    tell("No job was run. Run again without --keep-models to make the rest.")


def _kept(folder: Path, entry: Entry, from_the_store: bool, inputs_remade: bool) -> str:
    message = f"Kept {folder}"
    if from_the_store:  # It may be older than the change of code that the user has in mind.
        message += f" from the store's {entry.id}, trained on {entry.date[:10]}"
    if inputs_remade:
        message += ", but its inputs will be made again. If they then differ, it is trained anew."
    return message


def _give_key(stage: Stage, entries: Iterable[Entry], held: str | None) -> Entry | None:
    """Let the entry that differs from the stage only in its code answer to the stage's key."""
    if not all(path.exists() for path in stage.input_files.values()):
        return None
    matches = [
        entry
        for entry in entries
        if (entry.stage, entry.seed, entry.retired) == (stage.rule, stage.seed, False)
        and agree(entry.settings, stage.settings)
        and has_inputs_of(entry, stage)
    ]
    if not matches:
        return None
    chosen = max(matches, key=lambda entry: (stage.key in entry.keys, entry.id == held, entry.date))
    if stage.key not in chosen.keys:
        chosen.keys.append(stage.key)
        chosen.inputs = stage.inputs  # An earlier release's were other digests of the same files.
        chosen.write(chosen.folder)
    return chosen


def _take_in(job: Job, same_settings: bool) -> None:
    """Store a folder that has no provenance. What may have changed since is noted as unknown."""
    stage = Stage.of(job)
    made = min(_made_at(Path(output)) for output in job.output)
    fresh = all(file.exists() and _made_at(file) <= made for file in stage.input_files.values())
    settings, inputs = stage.settings if same_settings else None, None
    if fresh:
        with suppress(CxrgenError):  # A damaged input must not stop the run that would mend it.
            inputs = stage.inputs
    entry = Entry(stage.rule, str(stage.folder), stage.seed, settings, inputs, None, None, keys=[])
    with atomic_path(entry.folder) as draft:
        copy_files(stage.folder, draft)
        entry.seal(draft)
    entry.write(stage.folder)


def _same_settings(job: Job, recorded: list[Any]) -> bool:
    """A record holds the params without their names, so each is matched by its value."""
    unmatched = dict(job.params.items())
    for old in recorded:
        partners = [name for name, new in unmatched.items() if agree(old, new, name)]
        if not partners:
            return False
        del unmatched[min(partners, key=lambda name: unmatched[name] != old)]
    return True


def _trains(job: Job) -> bool:
    return job.params.get(STORED) is not None


def _has_no_provenance(job: Job) -> bool:
    return _exists(job) and not published_id(folder_of(job))


def _exists(job: Job) -> bool:
    return all(Path(output).exists() for output in job.output)


def _made_at(path: Path) -> float:
    stamp = path / ".snakemake_timestamp"
    return (stamp if stamp.exists() else path).stat().st_mtime
