"""Finding broken and foreign films by decoding them, in parallel and with flat memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from cxrgen.images.bad_input import (
    BLANK_FILM,
    BROKEN_FILM,
    MISPLACED_FILM,
    MIXED_PATIENTS,
    OTHER_PICTURE,
    Limit,
    SetAside,
)
from cxrgen.images.positions import Placement, place_films
from cxrgen.images.radiographs import UnreadableRadiographError, squash, trimmed_radiograph
from cxrgen.images.schemas import FRONTAL, LATERAL, SET_ASIDE
from cxrgen.images.screening.headers import mixed_patients, read_header
from cxrgen.images.screening.verdict import FilmVerdict, judge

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
    paths: Sequence[str],
    size: int,
    threads: int,
    studies: Mapping[str, list[str]] | None = None,
    verdicts: dict[Path, FilmVerdict] | None = None,
) -> Iterator[tuple[NDArray[np.uint8], str]]:
    """Each film's thumbnail, and why it is set aside, or the empty string.

    Given `studies`, from `films_of_study`, all films of a study of several patients are set aside.
    The verdict on each sound film is added to `verdicts`, which spares decoding it again.
    """

    def read(path: str) -> tuple[NDArray[np.uint8], str]:
        try:
            film = trimmed_radiograph(Path(path), size)
        except UnreadableRadiographError as error:
            return np.zeros((size, size), dtype=np.uint8), f"{BROKEN_FILM}: {error.cause}"
        thumbnail = squash(film.grey, size)
        if refusal := read_header(Path(path)).refusal:
            return thumbnail, f"{OTHER_PICTURE}: {refusal}"
        if studies and (mixed := mixed_patients(map(Path, studies[path]))):
            return thumbnail, f"{MIXED_PATIENTS}: {mixed}"
        if not np.ptp(thumbnail):
            return thumbnail, BLANK_FILM
        if verdicts is not None:
            verdicts[Path(path)] = judge(Path(path), film)
        return thumbnail, ""

    starts = range(0, len(paths), FILMS_PER_BLOCK)
    with ThreadPoolExecutor(threads) as pool:
        for start in tqdm(starts, desc="Checking films", unit="block", delay=2):
            yield from pool.map(read, paths[start : start + FILMS_PER_BLOCK])


class FilmCheck:
    """Decodes the films that a cohort asks for, each once, to find the broken and the turned.

    With `keep_whole`, as for a given split, no study is set aside for how its films lie.
    """

    def __init__(
        self, views: pd.DataFrame, limit: Limit, threads: int, keep_whole: bool = False
    ) -> None:
        self._views, self._keep_whole = views, keep_whole
        self._verdicts: dict[Path, FilmVerdict] = {}
        self._reasons: dict[str, str] = {}
        self.placements: dict[str, Placement] = {}  # By study.
        unread = views[~views["decoded"]]
        self._unread = dict(zip(unread["path"], unread["study_id"], strict=True))
        self._studies, self._limit, self._threads = films_of_study(views), limit, threads
        self._broken: list[SetAside] = []
        self.needed = bool(self._unread)

    def find_broken(self, paths: Collection[str]) -> list[str]:
        """Decode those of `paths` that nothing has decoded yet, and return the broken ones."""
        studies = {path: self._unread.pop(path) for path in sorted(self._unread.keys() & paths)}
        broken = [
            SetAside(studies[path], path, reason)
            for path, reason in self._decode(studies).items()
            if reason
        ]
        self._add_set_aside(broken)
        return [item.file for item in broken]

    def find_misplaced(self, studies: pd.DataFrame) -> set[str]:
        """Fill in `placements` for new studies, and return the ids of those to set aside."""
        new = studies.loc[~studies["study_id"].isin(self.placements.keys())]
        self._decode({*new[FRONTAL], *new[LATERAL]})
        views, misplaced = dict(zip(self._views["path"], self._views["view"], strict=True)), {}
        for study, frontal, lateral in new[["study_id", FRONTAL, LATERAL]].to_numpy():
            placement = place_films(Path(frontal), Path(lateral), self._verdicts)
            # A turned film may have been given the wrong view, or been taken again.
            if placement.corrected or placement.misplaced:
                films = self._studies[frontal]
                self._decode(films)
                given = {Path(film): views[film] for film in films}
                placement = place_films(Path(frontal), Path(lateral), self._verdicts, given)
            self.placements[study] = placement
            if placement.misplaced and not self._keep_whole:
                path, refusal = next(iter(placement.misplaced.items()))
                misplaced[study] = SetAside(study, str(path), f"{MISPLACED_FILM}: {refusal}")
        self._add_set_aside(misplaced.values())
        return set(misplaced)

    def _decode(self, paths: Collection[str]) -> dict[str, str]:
        """For each film, why it is set aside, or the empty string."""
        new = sorted(path for path in paths if path not in self._reasons)
        read = read_thumbnails(new, _CHECK_SIZE, self._threads, self._studies, self._verdicts)
        self._reasons |= {path: reason for path, (_, reason) in zip(new, read, strict=True)}
        return {path: self._reasons[path] for path in paths}

    def _add_set_aside(self, films: Iterable[SetAside]) -> None:
        self._broken += films
        self._limit.check(self.set_aside, self.decoded, "selected films")

    @property
    def decoded(self) -> int:
        return len(self._reasons)

    @property
    def set_aside(self) -> pd.DataFrame:
        return pd.DataFrame(self._broken, columns=list(SET_ASIDE.columns))
