"""Why a picture is refused, or what is amiss with a film that is taken."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cxrgen.images.pixel_limits import usual_range
from cxrgen.images.radiographs import DICOM, Radiograph, UnreadableRadiographError, squash
from cxrgen.images.screening.headers import read_header
from cxrgen.images.screening.recognizer import Chest, recognize
from cxrgen.images.screening.sketch import SIDE

# In grey levels.
MIN_RANGE, MAX_COLOUR, PAPER, PAPER_SPREAD = 12, 6, 150, 12
PAPER_SHARE, NOISE_CORRELATION = 0.5, 0.5
_TURNS = {1: "a quarter turn clockwise", 2: "upside down", 3: "a quarter turn anticlockwise"}


class RefusedFilmError(UnreadableRadiographError):
    """The file can be read, and holds no chest film."""

    def __str__(self) -> str:
        return (
            f"{self.path} is refused: {self.cause}. To get a report all the same, pass --force, "
            "or force=True to read_study."
        )


@dataclass(frozen=True)
class Verdict:
    refusal: str = ""  # The reason.
    view: str = ""  # Empty if the pixels do not tell.
    faults: tuple[str, ...] = ()  # Each goes on from "The film looks".


def judge(path: Path, film: Radiograph) -> Verdict:
    if film.format == DICOM and (refusal := read_header(path).refusal):
        return Verdict(refusal)
    # In two steps, so that a picture of just this size has its grain smoothed like any other.
    thumbnail = squash(Image.fromarray(squash(film.grey, 2 * SIDE)), SIDE)
    darkest, brightest = usual_range(thumbnail)
    if brightest - darkest < MIN_RANGE:
        return Verdict(_lookalike(film.grey) or "it is blank, or nearly so")
    if _colour(film.original) > MAX_COLOUR:
        return Verdict("it is a colour picture, not a chest radiograph")
    if chest := recognize(thumbnail):
        return Verdict(view=chest.view, faults=_faults(chest))
    return Verdict(_lookalike(film.grey) or "it does not look like a chest radiograph")


def _faults(chest: Chest) -> tuple[str, ...]:
    faults = []
    if chest.tilted or chest.turns:
        faults.append(f"rotated ({'at a slant' if chest.tilted else _TURNS[chest.turns]})")
    if chest.inverted:
        faults.append("inverted (dark bones and white lungs)")
    return tuple(faults)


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
    """Words a refusal more closely. It decides none."""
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
