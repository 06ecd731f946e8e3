"""Whether a run is going on in this folder. Snakemake's own lock files outlive a killed one."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_FILE = Path(".snakemake") / "cxrgen" / "alive"


@contextmanager
def staying_alive() -> Iterator[None]:
    """The system releases the lock when this process ends, however it ends."""
    _FILE.parent.mkdir(parents=True, exist_ok=True)
    with _FILE.open("a+") as file:
        with suppress(OSError):  # A file system without locks.
            fcntl.flock(file, fcntl.LOCK_SH)
        yield


def may_be_alive() -> bool:
    """Also true where the file system cannot tell."""
    try:
        with _FILE.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return True
    return False
