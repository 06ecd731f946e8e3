"""Which of today's stages a model answers, if an earlier release stored it under another key."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from cxrgen import bundle
from cxrgen.artifacts.versioned import read_json
from cxrgen.runtime.code import key_code
from cxrgen.runtime.store.entries import (
    DECODING_FILE,
    FORMAT_VERSION,
    PROVENANCE_FILE,
    Entry,
    published_id,
)
from cxrgen.runtime.store.inputs import input_digest
from cxrgen.runtime.store.stage import Stage

# `modules` has the digests that format 2 gave its own code. `same_weights` has today's digest of
# each script and class that trains as it did then. See docs/architecture.md.
RELEASED_CODE = bundle.RESOURCES / "released_code.json"
_SKIPPED_IN_FOLDERS = (PROVENANCE_FILE, DECODING_FILE, "history.parquet", "cohort.json")


def has_inputs_of(entry: Entry, stage: Stage) -> bool:
    """A later version may give the stage a further input, which this model did without."""
    if entry.inputs is None:
        return False
    differing = dict(entry.inputs.items() - stage.inputs.items())
    if entry.written_as == FORMAT_VERSION:
        return not differing
    return all(
        name in stage.input_files and _released_digest(stage.input_files[name]) == recorded
        for name, recorded in differing.items()
        if not (name.startswith("images") and "films" in entry.inputs)
    )


def is_of_released_code(entry: Entry) -> bool:
    """Whether the unedited release trained the entry."""
    modules = (entry.code or {}).get("modules", {})
    trained_by = {digest for module, digest in modules.items() if module != "script"}
    is_older = entry.written_as < FORMAT_VERSION
    return is_older and bool(trained_by) and trained_by <= set(released_code()["modules"])


def trains_as_released(stage: Stage) -> bool:
    has_plugin = any(part.startswith(":") for part in stage.parts)
    return not has_plugin and computes_as_released([stage.rule], stage.parts)


def computes_as_released(rules: Iterable[str], parts: Iterable[str]) -> bool:
    return bool(digests_by_name(rules, parts).items() <= released_code()["same_weights"].items())


def digests_by_name(rules: Iterable[str], parts: Iterable[str]) -> dict[str, str]:
    scripts = {rule: key_code(bundle.SCRIPTS / f"{rule}.py").digest for rule in rules}
    return scripts | {part.partition(":")[2]: key_code(None, [part]).digest for part in parts}


@cache
def released_code() -> dict[str, Any]:
    with read_json(RELEASED_CODE, 1, "Install cxrgen again.") as (_, fields):
        return fields


def _released_digest(path: Path) -> str:
    """A model's digest covered its side files, which only the store's copy is sure to have."""
    if path.is_dir() and published_id(path) and Entry.read(path).folder.is_dir():
        path = Entry.read(path).folder
    return input_digest(path, skip=_SKIPPED_IN_FOLDERS)
