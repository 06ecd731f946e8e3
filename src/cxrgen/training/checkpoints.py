"""A stage's checkpoint: when to write it, and the random state that goes with it."""

import logging
import os
import random
import time
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cxrgen.artifacts.atomic import atomic_path, unwritable
from cxrgen.artifacts.parquet import check_version

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
# After a write that took longer than this, training goes on for so many times as long.
SLOW_WRITE_SECONDS = 2
WORK_PER_WRITE = 10

State = dict[str, Any]


class Checkpoints:
    """The file must belong to one set of settings, data and code. The store sees to that."""

    def __init__(self, file: Path, interval: float) -> None:
        self.file, self.interval = file, interval
        self._written, self._cost = time.monotonic(), 0.0

    def due(self, epoch_ended: bool) -> bool:
        elapsed = time.monotonic() - self._written
        affordable = self._cost < SLOW_WRITE_SECONDS or elapsed >= WORK_PER_WRITE * self._cost
        return affordable and (epoch_ended or elapsed >= self.interval)

    def save(self, state: State) -> None:
        started = time.monotonic()
        write_state(state, self.file)
        self._written = time.monotonic()
        self._cost = self._written - started

    def load(self) -> State | None:
        return read_state(self.file)


def write_state(state: State, path: Path) -> None:
    with atomic_path(path) as draft, draft.open("wb") as file:
        try:
            torch.save({"format_version": FORMAT_VERSION, **state}, file)
        except RuntimeError as error:  # torch hides the OSError behind one of its own.
            raise unwritable(path, error.__context__ or error) from error
        file.flush()
        os.fsync(file.fileno())


def read_state(path: Path) -> State | None:
    """On the CPU, whichever device wrote it."""
    if not path.is_file():
        return None
    try:
        with zipfile.ZipFile(path) as archive:  # torch.load checks no checksum.
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
    except (zipfile.BadZipFile, EOFError) as error:
        logger.warning("Warning: %s is damaged (%s), so its work is done again.", path, error)
        return None
    state: State = torch.load(path, map_location="cpu", weights_only=True)
    check_version(path, state.pop("format_version"), FORMAT_VERSION)
    return state


def random_state(device: torch.device) -> State:
    """Python's and NumPy's are for plug-ins."""
    kind, words, *rest = np.random.get_state()
    state = {
        "torch": torch.get_rng_state(),
        "python": random.getstate(),
        "numpy": (kind, np.asarray(words).tolist(), *rest),
    }
    return state | ({"cuda": torch.cuda.get_rng_state(device)} if device.type == "cuda" else {})


def restore_random_state(state: State, device: torch.device) -> None:
    torch.set_rng_state(state["torch"])
    random.setstate(state["python"])
    np.random.set_state(state["numpy"])
    if device.type == "cuda" and "cuda" in state:
        torch.cuda.set_rng_state(state["cuda"], device)
