"""A *sketch*: where a picture's edges run and where it is bright, whatever its exposure."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SIDE, CELLS, DIRECTIONS = 64, 8, 8
_CELL = SIDE // CELLS
_FIRST_BIN = DIRECTIONS * np.kron(
    np.arange(CELLS**2).reshape(CELLS, CELLS), np.ones((_CELL,) * 2, int)
)
# Added to each cell's edge strength, as a share of the mean, so that a flat cell has no direction.
_FLAT_CELL = 0.2


def sketch(thumbnail: NDArray[np.uint8]) -> Floats:
    """[64, 64] -> each cell's edge directions, brightness, edge strength and grain."""
    film = standardized(thumbnail)
    edges = edge_histograms(film)
    strength = edges.sum(axis=1)
    scale = strength + _FLAT_CELL * strength.mean() + 1e-6
    grain = _by_cell(np.abs(film - _blurred(film)))
    parts = [
        np.sqrt(edges / scale[:, None]).ravel(),
        _by_cell(film) / 4,
        np.log(strength / _CELL**2 + 0.05) / 2,
        np.log(grain + 0.005) / 4,
    ]
    return np.concatenate(parts, dtype=np.float32)


def posed(features: Floats, turns: int, invert: bool) -> Floats:
    """The sketch of the same picture once it is turned anticlockwise, and perhaps inverted.

    Moving the cells and the directions is several times as fast as sketching it anew.
    """
    edges, maps = np.split(features, [CELLS**2 * DIRECTIONS])
    quarters = 2 * invert - turns
    edges = np.roll(edges.reshape(CELLS, CELLS, DIRECTIONS), quarters * DIRECTIONS // 4, axis=2)
    maps = np.rot90(maps.reshape(-1, CELLS, CELLS), turns, axes=(1, 2)).copy()
    if invert:
        maps[0] *= -1  # The first map is the brightness.
    return np.concatenate([np.rot90(edges, turns).ravel(), maps.ravel()])


def standardized(thumbnail: NDArray[np.uint8]) -> Floats:
    film = thumbnail.astype(np.float32)
    scaled: Floats = (film - film.mean()) / (film.std() + 1e-3)
    return scaled


def edge_histograms(film: Floats) -> NDArray[np.float64]:
    """[cells, directions]. The direction is signed, so a negative differs from its positive."""
    down, across = np.gradient(film)
    # Damped, or the outline of the body and burnt-in letters would outweigh the lungs.
    strength = np.sqrt(np.sqrt(down * down + across * across))
    direction = (np.arctan2(down, across) / (2 * np.pi) + 1) * DIRECTIONS
    lower = direction.astype(int)
    share = direction - lower
    votes = np.zeros(CELLS**2 * DIRECTIONS)
    for bins, weights in ((lower, 1 - share), (lower + 1, share)):
        places = (_FIRST_BIN + bins % DIRECTIONS).ravel()
        votes += np.bincount(places, (strength * weights).ravel(), len(votes))
    return votes.reshape(CELLS**2, DIRECTIONS)


def _by_cell(film: Floats) -> Floats:
    means: Floats = film.reshape(CELLS, _CELL, CELLS, _CELL).mean(axis=(1, 3)).ravel()
    return means


def _blurred(film: Floats) -> Floats:
    """The mean of each pixel's four neighbours. The margin stays."""
    blurred = film.copy()
    blurred[1:-1, 1:-1] = (film[:-2, 1:-1] + film[2:, 1:-1] + film[1:-1, :-2] + film[1:-1, 2:]) / 4
    return blurred
