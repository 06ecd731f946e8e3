"""Whether a picture is a chest film, of which view, and which way up and round.

A classifier with one small hidden layer reads a sketch. It takes only a film that is upright and
positive, so any other is found by turning and inverting it. benchmarks/fit_recognizer.py fits it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import load_file

from cxrgen import bundle
from cxrgen.images.correction import Correction
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening.sketch import Floats, sketch

WEIGHTS = bundle.RESOURCES / "chest_recognizer.safetensors"
OTHER = "other"
TILTED = {FRONTAL: "tilted frontal", LATERAL: "tilted lateral"}
CLASSES = (FRONTAL, LATERAL, *TILTED.values(), OTHER)

# Probabilities. docs/screening.md has the measurements.
MIN_CHEST = 0.5
MIN_CHEST_ONCE_TURNED = 0.95  # Seven more tries give another picture seven more chances.
SURE_VIEW, SURE_TILT = 0.95, 0.9
# In log-odds: how far another pose must lead the given one to cast doubt, and all to be taken.
DOUBTFUL_LEAD, SURE_LEAD = 1.0, 4.0
POSES = [Correction(turns, invert=invert) for invert in (False, True) for turns in range(4)]


@dataclass(frozen=True)
class Chest:
    view: str  # Empty if it could be either.
    likelier_view: str
    correction: Correction | None  # It never mirrors. None: one is needed, and none is sure.
    tilted: bool
    misplaced: bool  # It is surely a chest film, and surely not upright and positive.


def recognize(thumbnail: Image.Image) -> Chest | None:
    """From 64 x 64 pixels. None if they show no chest film."""
    by_pose = np.stack([probabilities(np.asarray(pose.apply(thumbnail))) for pose in POSES])
    chest = by_pose[:, :-1].sum(axis=1)
    log_odds = np.log(chest + 1e-30) - np.log(by_pose[:, -1] + 1e-30)
    best, second = np.argsort(-log_odds)[:2]
    if chest[0] >= MIN_CHEST and log_odds[best] - log_odds[0] < DOUBTFUL_LEAD:
        best, is_sure = 0, True
    elif chest[0] >= MIN_CHEST or chest[best] >= MIN_CHEST_ONCE_TURNED:
        lead = log_odds[best] - log_odds[second]
        is_sure = chest[best] >= MIN_CHEST_ONCE_TURNED and lead >= SURE_LEAD
    else:
        return None
    shares = (by_pose[best, :-1] / chest[best]).reshape(2, 2)  # Upright or tilted, by view.
    share, view = max(zip(shares.sum(axis=0), (FRONTAL, LATERAL), strict=True))
    tilted = bool(shares[1].sum() >= SURE_TILT)
    misplaced = chest[best] >= MIN_CHEST_ONCE_TURNED and (
        tilted or log_odds[best] - log_odds[0] >= SURE_LEAD
    )
    correction = POSES[best] if is_sure else None
    return Chest(view if share >= SURE_VIEW else "", view, correction, tilted, bool(misplaced))


def probabilities(thumbnail: NDArray[np.uint8]) -> Floats:
    """Of CLASSES."""
    weights = _weights()
    features = (sketch(thumbnail) - weights["mean"]) / weights["spread"]
    hidden = (features @ weights["first"] + weights["first_bias"]).clip(0)
    logits = hidden @ weights["second"] + weights["second_bias"]
    odds: Floats = np.exp(logits - logits.max())
    odds /= odds.sum()
    return odds


@cache
def _weights() -> dict[str, Floats]:
    return {name: own.astype(np.float32) for name, own in load_file(WEIGHTS).items()}
