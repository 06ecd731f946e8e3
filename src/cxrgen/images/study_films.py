"""One study's films, checked and sorted into frontal and lateral without a collection's help."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cxrgen.errors import CxrgenError
from cxrgen.images.radiographs import (
    read_radiograph,
    squash,
    trimmed_radiograph,
)
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening.verdict import RefusedFilmError, Verdict, judge
from cxrgen.images.views.pixel_views import THUMBNAIL_SIZE, frontal_scores

FilePath = str | PathLike[str]

# Between the two films' frontal scores. docs/predict.md has the measurements.
MIN_CLEAR_GAP = 0.5


@dataclass(frozen=True)
class StudyFilms:
    frontal: Path
    lateral: Path
    warnings: tuple[str, ...]
    # As `pixels` gives them, if their size was known when the films were read.
    prepared: NDArray[np.uint8] | None = field(default=None, compare=False, repr=False)

    def pixels(self, size: int) -> NDArray[np.uint8]:
        """[2, size, size], the frontal film first, exactly as the workflow packs them."""
        if self.prepared is not None and self.prepared.shape[-1] == size:
            return self.prepared
        films = {path: read_radiograph(path, size) for path in {self.frontal, self.lateral}}
        return np.stack([films[self.frontal], films[self.lateral]])


class _Film(NamedTuple):
    """All that is kept of one decoding."""

    verdict: Verdict
    thumbnail: NDArray[np.uint8]
    pixels: NDArray[np.uint8]


def read_study(
    *films: FilePath,
    frontal: FilePath | None = None,
    lateral: FilePath | None = None,
    force: bool = False,
    size: int | None = None,
) -> StudyFilms:
    """The pixels decide the views of `films`, whose order does not matter.

    `force` takes a picture that is no chest film. With the model's `size`, no file is read twice.
    """
    views = {Path(film): "" for film in films}
    views |= {Path(film): view for film, view in ((frontal, FRONTAL), (lateral, LATERAL)) if film}
    return read_views(views, force=force, size=size)


def read_views(
    views: Mapping[Path, str], *, force: bool = False, size: int | None = None
) -> StudyFilms:
    """From each film's view, which is empty where it is not known."""
    if not views:
        raise CxrgenError("No film was given. Name a study's frontal film, its lateral, or both.")
    films = {path: _read(path, size or THUMBNAIL_SIZE) for path in sorted(views, key=str)}
    frontal, lateral, unclear = _choose(views, films)
    verdicts = {path: films[path].verdict for path in (frontal, lateral)}

    warnings = []
    for path, verdict in verdicts.items():
        if verdict.refusal and not force:
            raise RefusedFilmError(path, verdict.refusal)
        if verdict.refusal:
            warnings.append(f"{path.name} would be refused: {verdict.refusal}.")
        elif verdict.faults:
            warnings.append(
                f"{path.name} looks {' and '.join(verdict.faults)}, and was read as it is. "
                "Correct it for a report that means something."
            )
    if warning := _view_warning(frontal, lateral, verdicts, unclear):
        warnings.append(warning)
    if unused := [path.name for path in films if path not in verdicts]:
        warnings.append(f"One film of each view is read, which leaves out {', '.join(unused)}.")
    prepared = np.stack([films[frontal].pixels, films[lateral].pixels]) if size else None
    return StudyFilms(frontal, lateral, tuple(warnings), prepared)


def _read(path: Path, size: int) -> _Film:
    film = trimmed_radiograph(path, size)
    return _Film(judge(path, film), squash(film.grey, THUMBNAIL_SIZE), squash(film.grey, size))


def _choose(views: Mapping[Path, str], films: Mapping[Path, _Film]) -> tuple[Path, Path, bool]:
    """The frontal film, the lateral, and whether that order is a close call."""
    # Of several films of one view, selection takes the first by name too.
    frontal = next((path for path in films if views[path] == FRONTAL), None)
    lateral = next((path for path in films if views[path] == LATERAL), None)
    all_guessed = not frontal and not lateral
    if unknown := [path for path in films if not views[path]]:
        thumbnails = np.stack([film.thumbnail for film in films.values()])
        scores = dict(zip(films, frontal_scores(thumbnails).tolist(), strict=True))
        frontal = frontal or _first_towards(max(scores.values()), unknown, scores)
        others = [path for path in unknown if path != frontal]
        lateral = lateral or _first_towards(min(scores.values()), others, scores)
    chosen = [path for path in (frontal, lateral) if path]
    frontal, lateral = chosen[0], chosen[-1]
    seen = films[frontal].verdict.view, films[lateral].verdict.view
    if not all_guessed or seen == (FRONTAL, LATERAL):
        return frontal, lateral, False
    if seen == (LATERAL, FRONTAL):  # The scores hold only for films that are upright and positive.
        return lateral, frontal, False
    return frontal, lateral, scores[frontal] - scores[lateral] < MIN_CLEAR_GAP


def _view_warning(
    frontal: Path, lateral: Path, verdicts: Mapping[Path, Verdict], unclear: bool
) -> str:
    first, second = verdicts[frontal].view, verdicts[lateral].view
    if frontal == lateral:
        kind = ", and looks lateral" if first == LATERAL else ""
        return (
            f"{frontal.name} stands for both views{kind}. The report is less reliable than with a "
            "frontal and a lateral film."
        )
    if first and first == second:
        return (
            f"{frontal.name} and {lateral.name} look like two films of the same view: both are "
            f"{first}. They were read as a frontal and a lateral film."
        )
    if first == LATERAL or second == FRONTAL:
        looks = [f"{path.name} looks {own.view}" for path, own in verdicts.items() if own.view]
        return (
            f"The views seem to be the wrong way round: {' and '.join(looks)}. {frontal.name} "
            "was read as the frontal film. Swap them."
        )
    if unclear:
        return (
            f"The pixels hardly tell which film is frontal, and {frontal.name} was taken. "
            "Give the views to be sure."
        )
    return ""


def _first_towards(end: float, paths: Iterable[Path], scores: Mapping[Path, float]) -> Path | None:
    """The first film in the half of the study's scores at this `end`, or else the nearest to it."""
    half = (max(scores.values()) - min(scores.values())) / 2
    return min(paths, key=lambda path: max(abs(scores[path] - end), half), default=None)
