"""Films decoded once into a source's cache, and the index of a cohort's films."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from cxrgen.errors import CxrgenError
from cxrgen.images import radiographs
from cxrgen.images.correction import UNCHANGED, Correction
from cxrgen.images.schemas import CORRECTIONS, FRONTAL, LATERAL
from cxrgen.runtime.code import definition_digest
from cxrgen.runtime.digests import digest
from cxrgen.runtime.shards import IndexedArray, Shard, array_digest, pixel_shard, row_digest

STUDIES_PER_BLOCK = 64
Pixels = NDArray[np.uint8]


class PixelCache:
    """A film is decoded again only if its file, correction or size, or the decoder, has changed."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self.folder, self._threads = folder, threads
        self._shards: dict[int, Shard] = {}
        self._code = definition_digest(
            "cxrgen.images.radiographs:read_radiograph", "cxrgen.images.correction:Correction"
        )

    def read(self, studies: pd.DataFrame, size: int) -> Pixels:
        """[studies, 2, size, size], the frontal film first."""
        return self.read_films(_films_of(studies), size).reshape(len(studies), 2, size, size)

    def read_films(self, films: pd.DataFrame, size: int) -> Pixels:
        """[films, size, size], from the columns `path` and `correction`."""
        files = list(
            zip(map(Path, films["path"]), map(_correction, films["correction"]), strict=True)
        )
        keys = [self._key(*file) for file in files]
        shard = self._shards.setdefault(size, Shard(self.folder, pixel_shard(size)))
        pixels = np.empty((len(files), size, size), np.uint8)
        if lacking := shard.fill(keys, pixels):
            unseen = {keys[place]: (files[place][0], size, files[place][1]) for place in lacking}
            with ThreadPoolExecutor(self._threads) as pool:
                results = pool.map(lambda film: radiographs.read_radiograph(*film), unseen.values())
                decoded = dict(zip(unseen, results, strict=True))
            shard.add(decoded)
            pixels[lacking] = [decoded[keys[place]] for place in lacking]
        return pixels

    def _key(self, path: Path, correction: Correction) -> str:
        state: list[object] = [self._code, str(path), *correction]
        with suppress(OSError):  # Decoding says what is wrong.
            status = path.stat()
            state += [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return digest(state)


class LostFilms:
    """Decodes the films of an index that the cache no longer has, by their numbers."""

    def __init__(self, index: IndexedArray) -> None:
        self._index, self._cache = index, PixelCache(index.cache)

    def __call__(self, numbers: NDArray[np.int64]) -> Pixels:
        index, films = self._index, self._index.films.iloc[numbers]
        films = films.assign(path=[index.working_folder / path for path in films["path"]])
        try:
            pixels = self._cache.read_films(films, index.image_size)
            for path, film, expected in zip(films["path"], pixels, films["pixels"], strict=True):
                if row_digest(film) != expected:
                    raise CxrgenError(f"{path} now gives other pixels.")
        except CxrgenError as error:
            raise CxrgenError(
                f"{index.cache} lacks films of this cohort, and they cannot be decoded again. "
                f"{error}\nBring back that folder or the films. To use the films as they are now, "
                "run the cohort again with `--forcerun pack_films`."
            ) from error
        return pixels


def pack_films(
    selected: pd.DataFrame,
    size: int,
    cache: PixelCache,
    path: Path,
    added: Iterable[tuple[pd.DataFrame, PixelCache]] = (),
) -> None:
    """Write the index of uint8 [studies, 2, size, size], in `image_row` order, and `added` last."""
    parts = [_pack(selected, size, cache)]
    for studies, their_cache in added:
        if len(studies):
            parts.append(_pack(studies, size, their_cache))
            is_own = their_cache.folder == cache.folder
            _refuse_shared_films(_owned(parts[0], selected), _owned(parts[-1], studies), is_own)
    IndexedArray.join(parts).write(path)


def _pack(selected: pd.DataFrame, size: int, cache: PixelCache) -> IndexedArray:
    studies = selected.sort_values("image_row")
    starts = tqdm(range(0, len(studies), STUDIES_PER_BLOCK), desc="Packing films", unit="block")
    blocks = (cache.read(studies[start : start + STUDIES_PER_BLOCK], size) for start in starts)
    return _index(studies, size, blocks, cache.folder)


def _owned(index: IndexedArray, studies: pd.DataFrame) -> pd.DataFrame:
    patients = studies.sort_values("image_row")["patient_id"].to_numpy()
    return index.films.assign(patient=patients.repeat(2))


def _refuse_shared_films(cohort: pd.DataFrame, added: pd.DataFrame, is_own: bool) -> None:
    """Within one source, the split already keeps a patient's own copies out of training."""
    twins = cohort.merge(added, on="pixels")
    twins = twins.query("patient_x != patient_y") if is_own else twins
    if len(twins):
        origin = "that have only labels" if is_own else "of a source in `also_train_on`"
        raise CxrgenError(
            f"{twins['path_y'].nunique()} films {origin} are also the cohort's own, such as "
            f"{twins['path_y'].iloc[0]}, which has the pixels of {twins['path_x'].iloc[0]}. Test "
            "patients could then be trained on. Remove those patients from the added studies."
        )


def adopt_films(array: Pixels, selected: pd.DataFrame, cache: Path) -> IndexedArray:
    """Put an earlier release's array in the cache, and give its index.

    The films get no keys but their digests, since their files may have changed meanwhile.
    """
    if len(array) != len(selected):
        raise ValueError("The films are of other studies.")
    size = array.shape[-1]
    shard = Shard(cache, pixel_shard(size))

    def stored_blocks() -> Iterator[Pixels]:
        for start in range(0, len(array), STUDIES_PER_BLOCK):
            block = array[start : start + STUDIES_PER_BLOCK]
            shard.add({row_digest(film): film for study in block for film in study})
            yield block

    return _index(selected.sort_values("image_row"), size, stored_blocks(), cache)


def _index(studies: pd.DataFrame, size: int, blocks: Iterable[Pixels], cache: Path) -> IndexedArray:
    shape, film_digests = (len(studies), 2, size, size), list[str]()

    def noted(block: Pixels) -> Pixels:
        film_digests.extend(row_digest(film) for study in block for film in study)
        return block

    whole = array_digest(map(noted, blocks), shape, "uint8")
    films = _films_of(studies).assign(pixels=film_digests)
    return IndexedArray(films, shape, "uint8", whole, pixel_shard(size), size, cache)


def _films_of(studies: pd.DataFrame) -> pd.DataFrame:
    """A row for each study and view."""
    paths = studies[[FRONTAL, LATERAL]].to_numpy().ravel()
    cells = studies.reindex(columns=list(CORRECTIONS)).to_numpy().ravel()
    return pd.DataFrame(
        {"path": paths, "correction": [list(map(int, _correction(cell))) for cell in cells]}
    )


def _correction(cell: NDArray[np.int8] | float | None) -> Correction:
    if cell is None or isinstance(cell, float):  # pandas has two kinds of blank.
        return UNCHANGED
    turns, mirror, invert = cell
    return Correction(int(turns), bool(mirror), bool(invert))
