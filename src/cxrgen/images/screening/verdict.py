"""Why a picture is refused, or how a film that is taken is set right."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cxrgen.images.correction import UNCHANGED, Correction
from cxrgen.images.file_formats import usual_range
from cxrgen.images.radiographs import DICOM, Radiograph, UnreadableRadiographError, squash
from cxrgen.images.schemas import FRONTAL
from cxrgen.images.screening.headers import read_header
from cxrgen.images.screening.recognizer import Chest, mirroring, recognize
from cxrgen.images.screening.sketch import SIDE

# Thresholds in grey levels.
MIN_RANGE, MAX_COLOUR, PAPER, PAPER_SPREAD = 12, 6, 150, 12
PAPER_SHARE, NOISE_CORRELATION = 0.5, 0.5
# Thresholds in log-odds. An upright film is rarely mirrored, so it takes more to doubt one.
SURE_MIRRORING, SURE_MIRRORED_UPRIGHT = 5.0, 8.0
_HEART_ON_THE_RIGHT = "the heart lies on the right, so it is mirrored or shows dextrocardia"


class RefusedFilmError(UnreadableRadiographError):
    """The file can be read, and a report on it would mean nothing."""

    def __str__(self) -> str:
        return (
            f"{self.path} is refused: {self.cause}. To get a report all the same, pass --force, "
            "or force=True to read_study."
        )


@dataclass(frozen=True)
class FilmVerdict:
    refusal: str = ""  # Why the film is refused, if it is.
    view: str = ""  # Empty if the pixels do not tell.
    correction: Correction = UNCHANGED  # For a refused film, only the steps that are sure.
    likelier_view: str = field(default="", compare=False)  # Empty if it is no chest film.
    # It is surely a chest film in a wrong position, and no sure correction sets it right.
    misplaced: bool = field(default=False, compare=False)

    @property
    def is_fine(self) -> bool:
        return not self.refusal and self.correction == UNCHANGED


def judge(path: Path, film: Radiograph) -> FilmVerdict:
    if film.format == DICOM and (refusal := read_header(path).refusal):
        return FilmVerdict(refusal)
    # Resizing twice smooths the grain even of a picture that already has the thumbnail's size.
    thumbnail = squash(Image.fromarray(squash(film.grey, 2 * SIDE)), SIDE)
    darkest, brightest = usual_range(thumbnail)
    if brightest - darkest < MIN_RANGE:
        return FilmVerdict(_lookalike(film.grey) or "it is blank, or nearly so")
    if _colour(film.original) > MAX_COLOUR:
        return FilmVerdict("it is a colour picture, not a chest radiograph")
    if chest := recognize(picture := Image.fromarray(thumbnail)):
        refusal, correction = _set_right(chest, picture)
        misplaced = chest.misplaced and refusal not in ("", _HEART_ON_THE_RIGHT)
        return FilmVerdict(refusal, chest.view, correction, chest.likelier_view, misplaced)
    return FilmVerdict(_lookalike(film.grey) or "it does not look like a chest radiograph")


def _set_right(chest: Chest, thumbnail: Image.Image) -> tuple[str, Correction]:
    """The reason to refuse a chest film, or the empty string, and its correction."""
    correction = chest.correction
    if chest.tilted:
        return "it lies at a slant", UNCHANGED
    if correction is None:
        return "it looks rotated or inverted, and the pixels do not tell how", UNCHANGED
    if not correction.turns and chest.view != FRONTAL:  # A lateral film may face either way.
        return "", correction
    log_odds = mirroring(np.asarray(correction.apply(thumbnail)))
    if not correction.turns:
        return _HEART_ON_THE_RIGHT if log_odds >= SURE_MIRRORED_UPRIGHT else "", correction
    # A lateral film that faces the unusual way may have been taken so, and is not mirrored for it.
    if log_odds >= SURE_MIRRORING and chest.view == FRONTAL:
        return "", correction._replace(mirror=True)
    if log_odds <= -SURE_MIRRORING:
        return "", correction
    lies = "upside down" if correction.turns == 2 else "on its side"
    return f"it is {lies}, and the pixels do not tell whether it is mirrored too", correction


def _colour(picture: Image.Image) -> float:
    """How far a typical pixel's hue is from what its brightness implies. A tint scores 0."""
    if Image.getmodebase(picture.mode) == "L":
        return 0
    small = _sampled(picture, SIDE).convert("RGB").convert("YCbCr")
    pixels = np.asarray(small, dtype=float).reshape(-1, 3)
    curve, hues = np.vander(pixels[:, 0] / 255, 3), pixels[:, 1:]
    unexplained = hues - curve @ np.linalg.lstsq(curve, hues)[0]
    return float(np.median(np.hypot(*unexplained.T)))


def _lookalike(grey: Image.Image) -> str:
    """A more exact reason for a picture that is refused anyway, or the empty string."""
    pixels: NDArray[np.float64] = np.asarray(_sampled(grey, min(*grey.size, 256)), dtype=float)
    if pixels.std() < MIN_RANGE:
        return ""
    shade = np.median(pixels)
    if shade > PAPER and (np.abs(pixels - shade) < PAPER_SPREAD).mean() > PAPER_SHARE:
        return "it looks like a page of text or a diagram, not a chest radiograph"
    if np.diff(pixels).var() > 2 * (1 - NOISE_CORRELATION) * pixels.var():
        return "it looks like noise, not a chest radiograph"
    return ""


def _sampled(picture: Image.Image, side: int) -> Image.Image:
    return picture.resize((side, side), Image.Resampling.NEAREST)
