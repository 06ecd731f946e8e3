"""A cohort's films, decoded once into one array that training maps from disk."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from cxrgen.artifacts.arrays import write_array
from cxrgen.images.radiographs import read_radiograph
from cxrgen.images.schemas import FRONTAL, LATERAL

STUDIES_PER_BLOCK = 64


def pack_films(selected: pd.DataFrame, size: int, threads: int, path: Path) -> None:
    """Write uint8 [studies, 2, size, size] in `image_row` order, the frontal film first."""
    pairs = selected.sort_values("image_row")[[FRONTAL, LATERAL]].to_numpy().tolist()

    def read_pair(pair: list[str]) -> NDArray[np.uint8]:
        return np.stack([read_radiograph(Path(film), size) for film in pair])

    starts = tqdm(range(0, len(pairs), STUDIES_PER_BLOCK), desc="Packing films", unit="block")
    with ThreadPoolExecutor(threads) as pool:
        blocks = (
            np.stack(list(pool.map(read_pair, pairs[start : start + STUDIES_PER_BLOCK])))
            for start in starts
        )
        write_array(blocks, len(pairs), path)
