"""What every workflow script does around its work: logging, and errors without tracebacks."""

import atexit
import gc
import hashlib
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cxrgen.errors import CxrgenError

_LOG_FORMAT = "%(asctime)s %(message)s"
# Snakemake's report of a failure buries a job's message, so the Snakefile repeats it from here.
_ERRORS = Path(".snakemake") / "cxrgen" / "errors"


@contextmanager
def job(log_file: str, append: bool = False) -> Iterator[logging.Logger]:
    """Log to the terminal and to the rule's log file."""
    # Python's last collection of garbage would spend a second on PyTorch's modules.
    atexit.register(gc.freeze)
    logger = logging.getLogger("cxrgen")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    file = logging.FileHandler(log_file, mode="a" if append else "w", encoding="utf-8")
    file.setFormatter(logging.Formatter(_LOG_FORMAT))
    logger.handlers = [file, logging.StreamHandler()]
    note = _ERRORS / hashlib.sha256(str(log_file).encode()).hexdigest()
    note.unlink(missing_ok=True)  # Of an earlier attempt.
    try:
        yield logger
    except CxrgenError as error:
        logger.error("Error: %s", error)
        with suppress(OSError):  # The fault may be a full disk.
            _ERRORS.mkdir(parents=True, exist_ok=True)
            note.write_text(f"Error: {error}", encoding="utf-8")
        sys.exit(1)
    except Exception:
        logger.exception("Unexpected error")
        sys.exit(1)


def take_errors() -> list[str]:
    """The messages with which jobs have stopped since this was last called."""
    messages = []
    for note in sorted(_ERRORS.glob("*")):
        messages.append(note.read_text(encoding="utf-8"))
        note.unlink()
    return messages


def optional_path(file: str | list[str]) -> Path | None:
    """Snakemake gives an empty list for an input that a job does not have."""
    return Path(str(file)) if file else None


def named_files(inputs: Any) -> dict[str, list[Path]]:
    """A job's inputs, each as a list."""
    return {
        name: [Path(str(file)) for file in (files if isinstance(files, list) else [files])]
        for name, files in inputs.items()
    }
