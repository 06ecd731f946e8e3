"""Whether a picture is a chest film, of which view, and which way up and round.

A classifier with one small hidden layer reads a sketch. It takes only a film that is upright and
positive, so any other is found by turning and inverting it. benchmarks/fit_recognizer.py fits it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from cxrgen import bundle
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening.sketch import Floats, sketch

WEIGHTS = bundle.RESOURCES / "chest_recognizer.safetensors"
OTHER = "other"
TILTED = {FRONTAL: "tilted frontal", LATERAL: "tilted lateral"}
CLASSES = (FRONTAL, LATERAL, *TILTED.values(), OTHER)

# Probabilities. docs/screening.md has the measurements.
MIN_CHEST = 0.5
MIN_CHEST_ONCE_TURNED = 0.95  # Seven more tries give another picture seven more chances.
SURE_CHEST, SURE_VIEW, SURE_TILT = 0.99, 0.95, 0.9


@dataclass(frozen=True)
class Chest:
    view: str  # Empty if it could be either.
    turns: int = 0  # The quarter turns anticlockwise that set it upright.
    tilted: bool = False
    inverted: bool = False


def recognize(thumbnail: NDArray[np.uint8]) -> Chest | None:
    """From [64, 64] pixels. None if they show no chest film."""
    pose, found = 0, probabilities(thumbnail)
    if 1 - found[-1] < SURE_CHEST:
        poses = [np.rot90(own, turns) for own in (thumbnail, ~thumbnail) for turns in range(4)]
        others = np.stack([probabilities(own) for own in poses[1:]])
        best = int(others[:, -1].argmin())
        if 1 - others[best, -1] >= max(MIN_CHEST_ONCE_TURNED, 1 - found[-1]):
            pose, found = best + 1, others[best]
        elif 1 - found[-1] < MIN_CHEST:
            return None
    shares = (found[:-1] / found[:-1].sum()).reshape(2, 2)  # Upright or tilted, by view.
    views = dict(zip((FRONTAL, LATERAL), shares.sum(axis=0), strict=True))
    view = next((name for name, share in views.items() if share >= SURE_VIEW), "")
    return Chest(view, pose % 4, bool(shares[1].sum() >= SURE_TILT), inverted=pose >= 4)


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
