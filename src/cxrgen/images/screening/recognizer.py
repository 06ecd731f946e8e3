"""Whether a picture is a chest film, of which view, which way up, and whether it is mirrored.

A classifier with one small hidden layer reads a sketch. It takes only a film that is upright and
positive, so any other is found by turning and inverting it. A small convolutional network then
tells a half turn from a flip: a frontal film has the heart on the viewer's right, and most lateral
ones face the viewer's left. benchmarks/fit_recognizer.py and fit_mirroring.py fit the two.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import load_file

from cxrgen import bundle
from cxrgen.images.correction import Correction
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening.sketch import Floats, posed, sketch, standardized

OTHER = "other"
TILTED = {FRONTAL: "tilted frontal", LATERAL: "tilted lateral"}
CLASSES = (FRONTAL, LATERAL, *TILTED.values(), OTHER)
STRIDES = (2, 2, 1, 2, 1)  # The mirroring network has a 3 x 3 convolution for each.

# Thresholds on probabilities. docs/images.md has the measurements.
MIN_CHEST = 0.5
MIN_CHEST_ONCE_TURNED = 0.95  # Higher, since trying eight poses lets more other pictures pass.
SURE_VIEW, SURE_TILT = 0.95, 0.9
# In log-odds, a pose casts doubt if it leads the given pose by the first margin, and is taken if it
# leads all others by the second.
DOUBTFUL_LEAD, SURE_LEAD = 1.0, 4.0
POSES = [Correction(turns, invert=invert) for invert in (False, True) for turns in range(4)]


@dataclass(frozen=True)
class Chest:
    view: str  # Empty if it could be either.
    likelier_view: str
    correction: Correction | None  # Never a mirroring. None if one is needed and none is sure.
    tilted: bool
    misplaced: bool  # It is surely a chest film, and surely not upright and positive.


def recognize(thumbnail: Image.Image) -> Chest | None:
    """What a thumbnail of 64 x 64 pixels shows, or None if that is no chest film."""
    given = sketch(np.asarray(thumbnail))
    by_pose = _probabilities(np.stack([posed(given, pose.turns, pose.invert) for pose in POSES]))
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


def _probabilities(sketches: Floats) -> Floats:
    """For each sketch, the probability of each of CLASSES."""
    weights = _weights("chest_recognizer.safetensors")
    features = (sketches - weights["mean"]) / weights["spread"]
    hidden = (features @ weights["first"] + weights["first_bias"]).clip(0)
    logits = hidden @ weights["second"] + weights["second_bias"]
    odds: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def mirroring(thumbnail: NDArray[np.uint8]) -> float:
    """The log-odds that [64, 64] pixels are mirrored. Mirroring them changes only the sign."""
    film = standardized(thumbnail)
    return _orientation_score(film[:, ::-1]) - _orientation_score(film)


def _orientation_score(film: Floats) -> float:
    weights, maps = _weights("chest_mirroring.safetensors"), film[None]
    for layer, stride in enumerate(STRIDES):
        padded = np.pad(maps, ((0, 0), (1, 1), (1, 1)))
        patches = sliding_window_view(padded, (3, 3), axis=(1, 2))[:, ::stride, ::stride]
        maps = np.tensordot(weights[f"kernel{layer}"], patches, axes=((1, 2, 3), (0, 3, 4)))
        maps = (maps + weights[f"bias{layer}"][:, None, None]).clip(0)
    return float((maps * weights["readout"]).sum())


@cache
def _weights(file: str) -> dict[str, Floats]:
    tensors = load_file(bundle.RESOURCES / file)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
