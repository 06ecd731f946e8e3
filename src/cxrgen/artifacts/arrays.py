"""Arrays on disk: those too large for memory, and a cache's small ones."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from cxrgen.artifacts.atomic import atomic_path

# In a safetensors header. The format checks only lengths, so a cut and padded copy would load.
CHECKSUM_KEY = "cxrgen.crc32"


def write_array(blocks: Iterable[NDArray[Any]], rows: int, path: Path) -> None:
    """Join blocks along their first axis, holding one at a time.

    A plain write, since a full disk kills a process that writes through a memory map.
    """
    with atomic_path(path) as draft, draft.open("wb") as file:
        for block in blocks:
            if file.tell() == 0:
                descr, shape = npy.dtype_to_descr(block.dtype), (rows, *block.shape[1:])
                header = {"descr": descr, "fortran_order": False, "shape": shape}
                npy.write_array_header_1_0(file, header)
            file.write(block.tobytes())


def map_array(path: Path) -> NDArray[Any]:
    array: NDArray[Any] = np.load(path, mmap_mode="r")
    return array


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
