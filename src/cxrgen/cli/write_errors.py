"""The message for an output that cannot be written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cxrgen.errors import CxrgenError


@contextmanager
def writing(path: Path, option: str) -> Iterator[None]:
    """`option` is the flag that named `path`."""
    try:
        yield
    except OSError as error:
        raise CxrgenError(
            f"{path} cannot be written: {error.strerror}. Choose another {option}."
        ) from error
