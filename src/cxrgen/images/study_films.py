"""One study's films, checked, set upright and sorted into frontal and lateral."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cxrgen.errors import CxrgenError
from cxrgen.images.correction import UNCHANGED, Correction
from cxrgen.images.radiographs import (
    LEAST_DECODED_SIDE,
    read_radiograph,
    squash,
    trimmed_radiograph,
)
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening.headers import mixed_patients
from cxrgen.images.screening.verdict import FilmVerdict, RefusedFilmError, judge

FilePath = str | PathLike[str]


@dataclass(frozen=True)
class StudyFilms:
    frontal: Path
    lateral: Path
    warnings: tuple[str, ...]
    # The result of `pixels`, if the model's size was known when the films were read.
    prepared: NDArray[np.uint8] | None = field(default=None, compare=False, repr=False)
    corrections: tuple[Correction, Correction] = (UNCHANGED, UNCHANGED)  # The frontal film's first.

    def pixels(self, size: int) -> NDArray[np.uint8]:
        """[2, size, size], the frontal film first, exactly as the workflow packs them."""
        if self.prepared is not None and self.prepared.shape[-1] == size:
            return self.prepared
        corrections = dict(zip((self.frontal, self.lateral), self.corrections, strict=True))
        films = {path: read_radiograph(path, size, corrections[path]) for path in corrections}
        return np.stack([films[self.frontal], films[self.lateral]])


def read_study(
    *films: FilePath,
    frontal: FilePath | None = None,
    lateral: FilePath | None = None,
    force: bool = False,
    size: int | None = None,
) -> StudyFilms:
    """The pixels decide the views of `films`, whose order does not matter.

    `force` turns a refusal into a warning. With the model's `size`, an upright film is read once.
    """
    views = {Path(film): "" for film in films}
    views |= {Path(film): view for film, view in ((lateral, LATERAL), (frontal, FRONTAL)) if film}
    return read_views(views, force=force, size=size)


def read_views(
    views: Mapping[Path, str], *, force: bool = False, size: int | None = None
) -> StudyFilms:
    """As `read_study`, from each film's given view, which is empty where it is not known."""
    if not views:
        raise CxrgenError("No film was given. Name a study's frontal film, and any lateral one.")
    verdicts, pixels = {}, {}
    for path in sorted(views, key=str):
        film = trimmed_radiograph(path, size or LEAST_DECODED_SIDE)
        verdicts[path] = judge(path, film)
        if size:
            pixels[path] = squash(film.grey, size)

    frontal, lateral = choose_films(views, verdicts)
    verdicts[lateral] = follow_frontal(lateral, verdicts[lateral], verdicts[frontal])
    used = {path: verdicts[path] for path in (frontal, lateral)}

    refusals = [(frontal, mixed_patients(views))]
    if not _choose(FRONTAL, views, verdicts):
        refusals.append((frontal, "it is a lateral film, and a report needs a frontal one"))
    refusals += [(path, verdict.refusal) for path, verdict in used.items()]
    warnings = []
    for path, refusal in refusals:
        if refusal and not force:
            raise RefusedFilmError(path, refusal)
        if refusal:
            warnings.append(f"{path.name} would be refused: {refusal}.")
    warnings += _what_was_done(frontal, lateral, views, verdicts)

    corrections = used[frontal].correction, used[lateral].correction
    study = StudyFilms(frontal, lateral, tuple(warnings), corrections=corrections)
    if not size:
        return study
    if corrections != (UNCHANGED, UNCHANGED):
        return replace(study, prepared=study.pixels(size))
    return replace(study, prepared=np.stack([pixels[frontal], pixels[lateral]]))


def choose_films(
    given: Mapping[Path, str], verdicts: Mapping[Path, FilmVerdict]
) -> tuple[Path, Path]:
    """The frontal film and the lateral one. One film stands for both if a view is lacking."""
    frontal = _choose(FRONTAL, given, verdicts)
    frontal = frontal or min(verdicts, key=lambda path: given[path] != FRONTAL)
    others = {path: verdict for path, verdict in verdicts.items() if path != frontal}
    return frontal, _choose(LATERAL, given, others) or frontal


def _choose(
    view: str, given: Mapping[Path, str], verdicts: Mapping[Path, FilmVerdict]
) -> Path | None:
    """The best film of that view. Of equals it is the first by name, as in the workflow.

    Pixels that are sure outweigh the given view. A picture that is no chest film fits either view.
    """
    ranks = {
        path: (bool(verdict.refusal), verdict.view != view, given[path] != view)
        for path, verdict in verdicts.items()
        if (verdict.view or given[path] or verdict.likelier_view) in (view, "")
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def follow_frontal(path: Path, lateral: FilmVerdict, frontal: FilmVerdict) -> FilmVerdict:
    """A lateral film may face either way, so only the frontal one can tell if it is mirrored."""
    if lateral.is_fine or frontal.is_fine or frontal.refusal:
        return lateral
    alike = judge(path, trimmed_radiograph(path, LEAST_DECODED_SIDE, frontal.correction))
    return replace(alike, correction=frontal.correction) if alike.is_fine else lateral


def _what_was_done(
    frontal: Path, lateral: Path, given: Mapping[Path, str], verdicts: Mapping[Path, FilmVerdict]
) -> list[str]:
    notes = []
    for path, view in {lateral: LATERAL, frontal: FRONTAL}.items():
        if (correction := verdicts[path].correction) != UNCHANGED:
            notes.append(f"{path.name} was {correction}, to show it as a chest film is read.")
        if given[path] not in (view, "") and verdicts[path].view == view:
            notes.append(f"{path.name} was given as {given[path]}, but is {view}, and was read so.")
    if frontal == lateral:
        notes.append(
            f"{frontal.name} stands for both views. The report is less reliable than with a "
            "frontal and a lateral film."
        )
    if unused := [path.name for path in verdicts if path not in (frontal, lateral)]:
        notes.append(f"One film of each view is read, which leaves out {', '.join(unused)}.")
    return notes
