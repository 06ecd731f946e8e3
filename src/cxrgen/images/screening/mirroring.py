"""Whether an upright film is mirrored, which is all that tells a half turn from a flip.

A frontal film has the heart on the viewer's right, and most lateral ones face the viewer's left. A
small convolutional network reads that. benchmarks/fit_mirroring.py fits it.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from safetensors.numpy import load_file

from cxrgen import bundle
from cxrgen.images.screening.sketch import Floats, standardized

WEIGHTS = bundle.RESOURCES / "chest_mirroring.safetensors"
STRIDES = (2, 2, 1, 2, 1)  # Of its 3 x 3 convolutions.


def mirroring(thumbnail: NDArray[np.uint8]) -> float:
    """The log-odds that [64, 64] pixels are mirrored. Mirroring them changes only the sign."""
    film = standardized(thumbnail)
    return _score(film[:, ::-1]) - _score(film)


def _score(film: Floats) -> float:
    weights, maps = _weights(), film[None]
    for layer, stride in enumerate(STRIDES):
        padded = np.pad(maps, ((0, 0), (1, 1), (1, 1)))
        patches = sliding_window_view(padded, (3, 3), axis=(1, 2))[:, ::stride, ::stride]
        maps = np.tensordot(weights[f"kernel{layer}"], patches, axes=((1, 2, 3), (0, 3, 4)))
        maps = (maps + weights[f"bias{layer}"][:, None, None]).clip(0)
    return float((maps * weights["readout"]).sum())


@cache
def _weights() -> dict[str, Floats]:
    return {name: tensor.astype(np.float32) for name, tensor in load_file(WEIGHTS).items()}
