"""How the workflow finds broken and foreign films, and sets turned or swapped ones right.

It shares the verdicts and choices of `cxrgen predict`. Unlike `predict`, it keeps a picture that
the recognizer does not know, and a film whose position is only in doubt.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]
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
from cxrgen.images.correction import UNCHANGED
from cxrgen.images.radiographs import UnreadableRadiographError, squash, trimmed_radiograph
from cxrgen.images.schemas import CORRECTIONS, FRONTAL, LATERAL, SET_ASIDE
from cxrgen.images.screening.headers import mixed_patients, read_header
from cxrgen.images.screening.verdict import FilmVerdict, judge
from cxrgen.images.study_films import choose_films, follow_frontal

FILMS_PER_BLOCK = 256
THUMBNAIL_SIZE = 32


@dataclass(frozen=True)
class Placement:
    """The two films that stand for a study, and what was done to set them right."""

    frontal: Path
    lateral: Path
    verdicts: Mapping[Path, FilmVerdict]  # The verdicts on those two films.
    swapped: bool

    @property
    def corrected(self) -> list[Path]:
        return [path for path, verdict in self.verdicts.items() if verdict.correction != UNCHANGED]

    @property
    def misplaced(self) -> dict[Path, str]:
        """The films that surely lie wrong and have no sure correction, each with the reason."""
        return {
            path: verdict.refusal for path, verdict in self.verdicts.items() if verdict.misplaced
        }

    @property
    def doubtful(self) -> dict[Path, str]:
        """The chest films that `predict` would refuse, or would not read as that view."""
        doubts = {}
        for path, view in {self.lateral: LATERAL, self.frontal: FRONTAL}.items():
            verdict = self.verdicts[path]
            if verdict.refusal and verdict.likelier_view:
                doubts[path] = verdict.refusal
            elif verdict.view not in (view, ""):
                doubts[path] = f"it looks {verdict.view}, and is read as {view}"
        return doubts

    def remarks(self) -> Iterator[str]:
        if self.swapped:
            yield f"{self.frontal} and {self.lateral} are each read as the other's view"
        for path in self.corrected:
            yield f"{path} is {self.verdicts[path].correction} before it is read"
        for path, doubt in self.doubtful.items():
            yield f"{path} is kept, though {doubt}"


def place_films(
    frontal: Path,
    lateral: Path,
    verdicts: Mapping[Path, FilmVerdict],
    study: Mapping[Path, str] | None = None,
) -> Placement:
    """Settle a pair's views. Given all of the `study`'s films and views, choose the pair anew."""
    given = {lateral: LATERAL, frontal: FRONTAL}
    judged = {path: verdicts.get(path, FilmVerdict()) for path in given}
    sound = {path: verdicts[path] for path in study or () if path in verdicts}
    if study and sound:
        chosen = choose_films(study, sound)
        if sound[chosen[0]].view != LATERAL and all(sound[path].likelier_view for path in chosen):
            (frontal, lateral), given, judged = chosen, dict(study), sound
    if choose_films(given, judged) == (lateral, frontal):
        frontal, lateral = lateral, frontal
    used = {frontal: judged[frontal]}
    used[lateral] = follow_frontal(lateral, judged[lateral], judged[frontal])
    return Placement(frontal, lateral, used, (given[frontal], given[lateral]) == (LATERAL, FRONTAL))


def with_placed_films(studies: pd.DataFrame, placements: Mapping[str, Placement]) -> pd.DataFrame:
    """Put each film under the view that it shows, and add the columns of CORRECTIONS."""
    rows = []
    for study, *given in studies[["study_id", FRONTAL, LATERAL]].to_numpy():
        placement, spelling = placements[study], {Path(path): path for path in given}
        films = placement.frontal, placement.lateral
        corrections = (placement.verdicts[film].correction for film in films)
        rows.append(
            [spelling.get(film, str(film)) for film in films]
            + [None if steps == UNCHANGED else list(map(int, steps)) for steps in corrections]
        )
    placed = pd.DataFrame(rows, studies.index, [FRONTAL, LATERAL, *CORRECTIONS])
    return studies.drop(columns=[FRONTAL, LATERAL]).join(placed)


def placement_notes(placements: Collection[Placement]) -> list[str]:
    """A note that counts the corrections. It names no study, so that tables can show it."""
    counts: dict[str, list[object]] = {
        "a turned or inverted film, which was corrected": [p.corrected for p in placements],
        "their views the wrong way round, which was corrected": [p.swapped for p in placements],
        "a film that lies wrong with no sure correction, kept for the given split": [
            p.misplaced for p in placements
        ],
        "a film whose position or view is in doubt, kept as it is": [
            p.doubtful.keys() - p.misplaced.keys() for p in placements
        ],
    }
    found = [f"{what}: {sum(map(bool, flags))}" for what, flags in counts.items() if any(flags)]
    listing = "The cohort's logs/select_studies.log names the films."
    return [f"Studies with {'; with '.join(found)}. {listing}"] if found else []


class FilmScreener:
    """Decodes and screens the films of a table, in parallel and with flat memory."""

    def __init__(self, films: pd.DataFrame, threads: int) -> None:
        self._threads = threads
        self.verdicts: dict[Path, FilmVerdict] = {}  # The verdict on each sound film so far.
        self.siblings: dict[str, list[str]] = {}  # For each film, all the films of its study.
        by_study = defaultdict(list)
        for study, path in zip(films["study_id"], films["path"], strict=True):
            by_study[study].append(path)
            self.siblings[path] = by_study[study]

    def thumbnails(self, paths: Sequence[str]) -> Iterator[tuple[NDArray[np.uint8], str]]:
        """Each film's thumbnail, and why the film is set aside, or the empty string."""
        starts = range(0, len(paths), FILMS_PER_BLOCK)
        # The recognizer's products are tiny, and BLAS's own threads would only fight the pool's.
        with threadpool_limits(1), ThreadPoolExecutor(self._threads) as pool:
            for start in tqdm(starts, desc="Checking films", unit="block", delay=2):
                yield from pool.map(self._read, paths[start : start + FILMS_PER_BLOCK])

    def _read(self, path: str) -> tuple[NDArray[np.uint8], str]:
        try:
            film = trimmed_radiograph(Path(path), THUMBNAIL_SIZE)
        except UnreadableRadiographError as error:
            return np.zeros((THUMBNAIL_SIZE,) * 2, np.uint8), f"{BROKEN_FILM}: {error.cause}"
        thumbnail = squash(film.grey, THUMBNAIL_SIZE)
        if refusal := read_header(Path(path)).refusal:
            return thumbnail, f"{OTHER_PICTURE}: {refusal}"
        if mixed := mixed_patients(map(Path, self.siblings[path])):
            return thumbnail, f"{MIXED_PATIENTS}: {mixed}"
        if not np.ptp(thumbnail):
            return thumbnail, BLANK_FILM
        self.verdicts[Path(path)] = judge(Path(path), film)
        return thumbnail, ""


class FilmCheck:
    """Decodes the films that a cohort asks for, each once, to find the broken and the turned.

    With `keep_whole`, as for a given split, no study is set aside for how its films lie.
    """

    def __init__(
        self, views: pd.DataFrame, limit: Limit, threads: int, keep_whole: bool = False
    ) -> None:
        self._views, self._limit, self._keep_whole = views, limit, keep_whole
        self._screener = FilmScreener(views, threads)
        self._reasons: dict[str, str] = {}
        self.placements: dict[str, Placement] = {}  # By study.
        unread = views[~views["decoded"]]
        self._unread = dict(zip(unread["path"], unread["study_id"], strict=True))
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
        verdicts = self._screener.verdicts
        for study, frontal, lateral in new[["study_id", FRONTAL, LATERAL]].to_numpy():
            placement = place_films(Path(frontal), Path(lateral), verdicts)
            # A turned film may have been given the wrong view, or been taken again.
            if placement.corrected or placement.misplaced:
                films = self._screener.siblings[frontal]
                self._decode(films)
                given = {Path(film): views[film] for film in films}
                placement = place_films(Path(frontal), Path(lateral), verdicts, given)
            self.placements[study] = placement
            if placement.misplaced and not self._keep_whole:
                path, refusal = next(iter(placement.misplaced.items()))
                misplaced[study] = SetAside(study, str(path), f"{MISPLACED_FILM}: {refusal}")
        self._add_set_aside(misplaced.values())
        return set(misplaced)

    def _decode(self, paths: Collection[str]) -> dict[str, str]:
        """For each film, why it is set aside, or the empty string."""
        new = sorted(path for path in paths if path not in self._reasons)
        read = self._screener.thumbnails(new)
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
