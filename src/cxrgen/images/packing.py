"""Films decoded once into a source's cache, and a cohort's as one array that training maps."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from cxrgen.artifacts.arrays import read_cached, write_array, write_cached
from cxrgen.images import radiographs
from cxrgen.images.correction import UNCHANGED, Correction
from cxrgen.images.schemas import CORRECTIONS, FRONTAL, LATERAL
from cxrgen.runtime.code import code_digest
from cxrgen.runtime.digests import digest

STUDIES_PER_BLOCK = 64


class PixelCache:
    """A film is decoded again only if its file, correction or size, or the decoder, has changed."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self._folder = folder / "pixels" / code_digest(Path(radiographs.__file__))
        self._threads = threads

    def read(self, studies: pd.DataFrame, size: int) -> NDArray[np.uint8]:
        """[studies, 2, size, size], the frontal film first."""
        paths = studies[[FRONTAL, LATERAL]].to_numpy().ravel().tolist()
        cells = studies.reindex(columns=list(CORRECTIONS)).to_numpy().ravel()
        wanted = list(zip(paths, map(_correction, cells), strict=True))
        distinct = list(dict.fromkeys(wanted))
        with ThreadPoolExecutor(self._threads) as pool:
            decoded = pool.map(lambda film: self._film(film[0], film[1], size), distinct)
            films = dict(zip(distinct, decoded, strict=True))
        return np.stack([films[film] for film in wanted]).reshape(len(studies), 2, size, size)

    def _film(self, path: str, correction: Correction, size: int) -> NDArray[np.uint8]:
        state: list[object] = [path] if correction == UNCHANGED else [path, *correction]
        with suppress(OSError):  # Decoding says what is wrong.
            status = os.stat(path)  # noqa: PTH116
            state += [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        key = digest(state)
        file = self._folder / str(size) / key[:2] / f"{key}.npz"
        if cached := read_cached(file, "pixels"):
            return cached[0]
        pixels = radiographs.read_radiograph(Path(path), size, correction)
        write_cached({"pixels": pixels}, file)
        return pixels


def _correction(cell: NDArray[np.int8] | float | None) -> Correction:
    if cell is None or isinstance(cell, float):  # pandas has two kinds of blank.
        return UNCHANGED
    turns, mirror, invert = cell
    return Correction(int(turns), bool(mirror), bool(invert))


def pack_films(selected: pd.DataFrame, size: int, cache: PixelCache, path: Path) -> None:
    """Write uint8 [studies, 2, size, size] in `image_row` order."""
    studies = selected.sort_values("image_row")
    starts = tqdm(range(0, len(studies), STUDIES_PER_BLOCK), desc="Packing films", unit="block")
    blocks = (cache.read(studies[start : start + STUDIES_PER_BLOCK], size) for start in starts)
    write_array(blocks, len(studies), path)
