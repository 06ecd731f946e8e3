"""What every workflow script does around its work: logging, and errors without tracebacks."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cxrgen.errors import CxrgenError

_LOG_FORMAT = "%(asctime)s %(message)s"
_LOGGED_ERROR = re.compile(r"^[\d-]+ [\d:,]+ (Error: .*)", re.MULTILINE | re.DOTALL)


@contextmanager
def job(log_file: str) -> Iterator[logging.Logger]:
    """Log to the terminal and to the rule's log file."""
    logger = logging.getLogger("cxrgen")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    file = logging.FileHandler(log_file, mode="w", encoding="utf-8")
    file.setFormatter(logging.Formatter(_LOG_FORMAT))
    logger.handlers = [file, logging.StreamHandler()]
    try:
        yield logger
    except CxrgenError as error:
        logger.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        logger.exception("Unexpected error")
        sys.exit(1)


def logged_error(log_file: Path) -> str | None:
    """The message with which `job` stopped, if it did."""
    text = log_file.read_text("utf-8", "replace") if log_file.is_file() else ""
    found = _LOGGED_ERROR.search(text)
    return found[1].strip() if found else None


def optional_path(file: str | list[str]) -> Path | None:
    """Snakemake gives an empty list for an input that a job does not have."""
    return Path(str(file)) if file else None
