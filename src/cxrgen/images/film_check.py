"""Finding broken and foreign films by decoding them, in parallel and with flat memory."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from cxrgen.images.bad_input import (
    BLANK_FILM,
    BROKEN_FILM,
    MIXED_PATIENTS,
    OTHER_PICTURE,
    Limit,
    SetAside,
)
from cxrgen.images.radiographs import UnreadableRadiographError, read_radiograph
from cxrgen.images.schemas import SET_ASIDE
from cxrgen.images.screening.headers import mixed_patients, read_header

FILMS_PER_BLOCK = 256
_CHECK_SIZE = 32


def films_of_study(films: pd.DataFrame) -> dict[str, list[str]]:
    """For each film's path, the paths of all its study's films."""
    studies, by_path = defaultdict(list), {}
    for study, path in zip(films["study_id"], films["path"], strict=True):
        studies[study].append(path)
        by_path[path] = studies[study]
    return by_path


def read_thumbnails(
    paths: Sequence[str], size: int, threads: int, studies: Mapping[str, list[str]] | None = None
) -> Iterator[tuple[NDArray[np.uint8], str]]:
    """Each film's thumbnail, and why it is set aside, or the empty string.

    With `studies`, from `films_of_study`, that is also every film of a study of several patients.
    """

    def read(path: str) -> tuple[NDArray[np.uint8], str]:
        try:
            thumbnail = read_radiograph(Path(path), size)
        except UnreadableRadiographError as error:
            return np.zeros((size, size), dtype=np.uint8), f"{BROKEN_FILM}: {error.cause}"
        if refusal := read_header(Path(path)).refusal:
            return thumbnail, f"{OTHER_PICTURE}: {refusal}"
        if studies and (mixed := mixed_patients(map(Path, studies[path]))):
            return thumbnail, f"{MIXED_PATIENTS}: {mixed}"
        return thumbnail, "" if np.ptp(thumbnail) else BLANK_FILM

    starts = range(0, len(paths), FILMS_PER_BLOCK)
    with ThreadPoolExecutor(threads) as pool:
        for start in tqdm(starts, desc="Checking films", unit="block", delay=2):
            yield from pool.map(read, paths[start : start + FILMS_PER_BLOCK])


class FilmCheck:
    """Decodes the films that a cohort asks for, each once, unless finding its view already did."""

    def __init__(self, views: pd.DataFrame, limit: Limit, threads: int) -> None:
        unread = views[~views["decoded"]]
        self._unread = dict(zip(unread["path"], unread["study_id"], strict=True))
        self._studies, self._limit, self._threads = films_of_study(views), limit, threads
        self._broken: list[SetAside] = []
        self.needed, self.decoded = bool(self._unread), 0

    def find_broken(self, paths: Collection[str]) -> list[str]:
        """Those of `paths` that were not known to be broken, and are."""
        studies = {path: self._unread.pop(path) for path in sorted(self._unread.keys() & paths)}
        thumbnails = read_thumbnails(list(studies), _CHECK_SIZE, self._threads, self._studies)
        broken = [
            SetAside(study, path, reason)
            for (path, study), (_, reason) in zip(studies.items(), thumbnails, strict=True)
            if reason
        ]
        self._broken += broken
        self.decoded += len(studies)
        self._limit.check(self.set_aside, self.decoded, "selected films")
        return [item.file for item in broken]

    @property
    def set_aside(self) -> pd.DataFrame:
        return pd.DataFrame(self._broken, columns=list(SET_ASIDE.columns))
