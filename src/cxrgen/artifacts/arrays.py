"""Small arrays that a cache keeps on disk."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from cxrgen.artifacts.atomic import atomic_path


def write_cached(arrays: Mapping[str, NDArray[Any]], path: Path) -> None:
    """Small arrays that can be computed again, in a format with checksums."""
    with atomic_path(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_cached(path: Path, *names: str) -> list[NDArray[Any]] | None:
    """None if the file is missing or damaged."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            return [stored[name] for name in names]
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None
