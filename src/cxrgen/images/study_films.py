"""One study's films, checked and sorted into frontal and lateral without a collection's help."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cxrgen.errors import CxrgenError
from cxrgen.images.radiographs import UnreadableRadiographError, read_radiograph
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.views.pixel_views import THUMBNAIL_SIZE, frontal_scores

FilePath = str | PathLike[str]

# Between the two films' frontal scores. docs/predict.md has the measurements.
MIN_CLEAR_GAP = 0.5


@dataclass(frozen=True)
class StudyFilms:
    frontal: Path
    lateral: Path
    warnings: tuple[str, ...]

    def pixels(self, size: int) -> NDArray[np.uint8]:
        """[2, size, size], the frontal film first, exactly as the workflow packs them."""
        return np.stack([read_radiograph(film, size) for film in (self.frontal, self.lateral)])


def read_study(
    *films: FilePath, frontal: FilePath | None = None, lateral: FilePath | None = None
) -> StudyFilms:
    """The pixels decide the views of `films`, whose order does not matter."""
    views = {Path(film): "" for film in films}
    views |= {Path(film): view for film, view in ((frontal, FRONTAL), (lateral, LATERAL)) if film}
    return read_views(views)


def read_views(views: Mapping[Path, str]) -> StudyFilms:
    """From each film's view, which is empty where it is not known."""
    if not views:
        raise CxrgenError("No film was given. Name a study's frontal film, its lateral, or both.")
    scores = {path: _score(path) for path in sorted(views, key=str)}
    unknown = [path for path in scores if not views[path]]

    # Of several films of one view, selection takes the first by name too.
    frontal = next((path for path in scores if views[path] == FRONTAL), None)
    lateral = next((path for path in scores if views[path] == LATERAL), None)
    all_guessed = not frontal and not lateral
    frontal = frontal or _first_towards(max(scores.values()), unknown, scores)
    others = [path for path in unknown if path != frontal]
    lateral = lateral or _first_towards(min(scores.values()), others, scores)
    chosen = [path for path in (frontal, lateral) if path]
    frontal, lateral = chosen[0], chosen[-1]

    warnings = []
    if frontal == lateral:
        warnings.append(
            f"{frontal.name} stands for both views. The report is less reliable than with a "
            "frontal and a lateral film."
        )
    elif all_guessed and scores[frontal] - scores[lateral] < MIN_CLEAR_GAP:
        warnings.append(
            f"The pixels hardly tell which film is frontal, and {frontal.name} was taken. "
            "Give the views to be sure."
        )
    if unused := [path.name for path in scores if path not in chosen]:
        warnings.append(f"One film of each view is read, which leaves out {', '.join(unused)}.")
    return StudyFilms(frontal, lateral, tuple(warnings))


def _score(path: Path) -> float:
    thumbnail = read_radiograph(path, THUMBNAIL_SIZE)
    if not np.ptp(thumbnail):
        raise UnreadableRadiographError(path, "it is blank")
    return float(frontal_scores(thumbnail[None])[0])


def _first_towards(end: float, paths: Iterable[Path], scores: Mapping[Path, float]) -> Path | None:
    """The first film in the half of the study's scores at this `end`, or else the nearest to it."""
    half = (max(scores.values()) - min(scores.values())) / 2
    return min(paths, key=lambda path: max(abs(scores[path] - end), half), default=None)
