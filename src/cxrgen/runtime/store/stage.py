"""A job that trains: it is looked up in the store by its content, and trained only if not there."""

import logging
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, Self

from filelock import Timeout

from cxrgen import bundle
from cxrgen.artifacts.atomic import remove_drafts
from cxrgen.runtime.code import KeyCode, key_code
from cxrgen.runtime.device import cpu_precision
from cxrgen.runtime.digests import digest
from cxrgen.runtime.job import named_files
from cxrgen.runtime.store.entries import Entry, finished_entries, training_lock, unfinished_folder
from cxrgen.runtime.store.inputs import input_digest

logger = logging.getLogger(__name__)

# The param that marks a rule as a stage. It lists the parts that the stage loads by name.
STORED = "stored"
CHECKPOINT_FILE = "checkpoint.pt"
LIBRARIES = (
    *("cxrgen", "torch", "torchvision", "timm", "numpy", "pandas", "pyarrow", "scikit-learn"),
    *("transformers", "trl", "peft"),
)


@dataclass(frozen=True)
class Stage:
    rule: str
    seed: int
    settings: dict[str, Any]
    parts: list[str]  # The classes that it loads by name, as `module:Class`.
    input_files: dict[str, Path]
    folder: Path  # Where it is published.

    @classmethod
    def of(cls, job: Any) -> Self:
        """From a script's `snakemake`, or from one of Snakemake's jobs."""
        rule, params = str(job.rule), dict(job.params.items())
        parts = params.pop(STORED)
        del params["code"]  # The code may have been edited since the run was planned.
        params.pop("decoding", None)  # It changes nothing that is learnt.
        return cls(
            rule,
            int(job.wildcards["seed"]),
            _without_paths(params),
            parts,
            dict(_named_files(job.input)),
            folder_of(job),
        )

    @property
    def code(self) -> KeyCode:
        return key_code(bundle.SCRIPTS / f"{self.rule}.py", self.parts)

    @cached_property
    def inputs(self) -> dict[str, str]:
        """Features are left out, since their last digits depend on the device and the precision.

        The films, the backbone, its settings and its code stand for them.
        """
        derived = "images" if "films" in self.input_files else None
        return {
            name: input_digest(path)
            for name, path in self.input_files.items()
            if name.partition(".")[0] != derived
        }

    @property
    def key(self) -> str:
        return digest([self.rule, self.seed, self.settings, self.code.digest, self.inputs])

    def make(self, train: Callable[[Path, Path], None]) -> None:
        """Publish the result. `train` is given a folder to create, and a file for checkpoints."""
        lock = training_lock(self.key)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            logger.info("Another job is training the same model. Waiting for it.")
            lock.acquire()
        try:
            if found := [entry for entry in finished_entries() if self.key in entry.keys]:
                logger.info("Found in %s: nothing to train", found[-1].folder)
                found[-1].publish_again(self.folder)
            else:
                self._train(train).publish(self.folder)
        finally:
            lock.release()

    def _train(self, train: Callable[[Path, Path], None]) -> Entry:
        code = self.code._asdict()
        facts = (self.rule, str(self.folder), self.seed, self.settings, self.inputs, code)
        entry = Entry(*facts, _versions(), keys=[self.key])
        unfinished = unfinished_folder(self.key)
        draft, checkpoint = unfinished / "result", unfinished / CHECKPOINT_FILE
        entry.write(unfinished)
        shutil.rmtree(draft, ignore_errors=True)
        for path in (draft, checkpoint):
            remove_drafts(path)
        try:
            train(draft, checkpoint)
            entry.computed_with = _computed_with()
            entry.seal(draft)
            draft.rename(entry.folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(unfinished)
        return entry


def folder_of(job: Any) -> Path:
    """A stage's outputs are a folder, or the files in one."""
    first = Path(job.output[0])
    return first if len(job.output) == 1 else first.parent


def _without_paths(value: Any) -> Any:
    """A backbone's `weights` count as an input's content, and a plug-in's `file` as its `code`."""
    if isinstance(value, list):
        return list(map(_without_paths, value))
    if not isinstance(value, dict):
        return value
    kept = {name: _without_paths(setting) for name, setting in value.items()}
    if "pretrained" in kept:
        kept.pop("weights", None)
    if "location" in kept and kept.get("file"):
        kept["code"] = key_code(Path(kept.pop("file"))).digest
    return kept


def _computed_with() -> dict[str, str]:
    torch = sys.modules.get("torch")  # A floor is fitted without it.
    if torch and torch.cuda.is_initialized():
        return {"device": torch.cuda.get_device_name()}
    return {"device": "cpu", "cpu_precision": cpu_precision()}


def _versions() -> dict[str, str]:
    installed = {name: found.version for name in LIBRARIES for found in distributions(name=name)}
    return {"python": platform.python_version(), **installed}


def _named_files(inputs: Any) -> Iterator[tuple[str, Path]]:
    """An input can be a list. Its files after the first are numbered."""
    for name, files in named_files(inputs).items():
        for number, file in enumerate(files):
            yield f"{name}.{number}" if number else name, file
