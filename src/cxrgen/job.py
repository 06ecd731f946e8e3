"""What every workflow script does around its work: logging, and errors without tracebacks."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cxrgen.errors import CxrgenError


@contextmanager
def job(log_file: str) -> Iterator[logging.Logger]:
    """Log to the terminal and to the rule's log file."""
    logger = logging.getLogger("cxrgen")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    file = logging.FileHandler(log_file, mode="w", encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger.handlers = [file, logging.StreamHandler()]
    try:
        yield logger
    except CxrgenError as error:
        logger.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        logger.exception("Unexpected error")
        sys.exit(1)


def optional_path(file: str | list[str]) -> Path | None:
    """Snakemake gives an empty list for an input that a job does not have."""
    return Path(str(file)) if file else None
