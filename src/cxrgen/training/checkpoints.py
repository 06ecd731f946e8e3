"""A stage's checkpoint, and when to write it. A method that needs no torch does not load it."""

import logging
import os
import time
import zipfile
from pathlib import Path
from typing import Any

from cxrgen.artifacts.atomic import atomic_path, unwritable
from cxrgen.artifacts.versioned import check_version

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
        import torch

        started = time.monotonic()
        with atomic_path(self.file) as draft, draft.open("wb") as stream:
            try:
                torch.save({"format_version": FORMAT_VERSION, **state}, stream)
            except RuntimeError as error:  # torch hides the OSError behind a RuntimeError.
                raise unwritable(self.file, error.__context__ or error) from error
            stream.flush()
            os.fsync(stream.fileno())
        self._written = time.monotonic()
        self._cost = self._written - started

    def load(self) -> State | None:
        """Read it onto the CPU, whichever device wrote it. None: it is missing or damaged."""
        import torch

        path = self.file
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
