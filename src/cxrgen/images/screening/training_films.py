"""What a model's training films look like on the whole, and how a new film differs from them.

Only means and standard deviations over many films are kept, so no study can be told from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cxrgen.images.screening.sketch import SIDE, edge_histograms

Values = NDArray[np.float64]

MAX_DEVIATIONS = 4.0
# Each trait's words for too little and for too much, and a floor for its standard deviation.
TRAITS = {
    "brightness": ("darker", "brighter", 3.0),
    "contrast": ("lower in contrast", "higher in contrast", 0.05),
    "grain": ("more blurred", "grainier", 0.05),
    "shades": ("made of fewer shades", "made of more shades", 0.05),
    "outlines": ("", "different in its outlines", 0.02),
}


@dataclass(frozen=True)
class FilmSummary:
    """The statistics of the training films of one view."""

    edges: Values  # The mean share of each direction in each cell of the film.
    means: Values  # The mean of each of TRAITS.
    deviations: Values

    @classmethod
    def of(cls, films: Sequence[NDArray[np.uint8]]) -> Self:
        edges = np.stack([_edges(film) for film in films])
        # A film is compared with the mean of the others, as a new one will be.
        others = (edges.sum(axis=0) - edges) / (len(films) - 1)
        traits = np.stack([_traits(*parts) for parts in zip(films, edges, others, strict=True)])
        return cls(edges.mean(axis=0), traits.mean(axis=0), traits.std(axis=0, ddof=1))

    def differences(self, film: NDArray[np.uint8]) -> list[str]:
        """In words, how a film at the model's size differs from the training films."""
        deviations = np.maximum(self.deviations, [least for *_, least in TRAITS.values()])
        scores = (_traits(film, _edges(film), self.edges) - self.means) / deviations
        words = [
            more if score > 0 else less
            for (less, more, _), score in zip(TRAITS.values(), scores, strict=True)
            if abs(score) > MAX_DEVIATIONS
        ]
        return list(filter(None, words))


def _edges(film: NDArray[np.uint8]) -> Values:
    thumbnail = Image.fromarray(film).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    votes = edge_histograms(np.asarray(thumbnail, dtype=np.float32)).ravel()
    shares: Values = np.sqrt(votes / (votes.sum() + 1e-6))
    return shares


def _traits(film: NDArray[np.uint8], edges: Values, usual_edges: Values) -> Values:
    pixels = film.astype(np.float32)
    contrast = pixels.std() + 1
    grain = np.abs(np.diff(np.diff(pixels, axis=0), axis=1)).mean() + 0.1
    distance = np.linalg.norm(edges - usual_edges) + 1e-3
    return np.array([pixels.mean(), *np.log([contrast, grain / contrast, _shades(film), distance])])


def _shades(film: NDArray[np.uint8]) -> float:
    """How many of 32 shades the middle of the film uses in effect. The air round it is left out."""
    margin = len(film) // 5
    middle = film[margin : len(film) - margin, margin : len(film) - margin]
    shares = np.bincount(middle.ravel() // 8) / middle.size
    return float(1 / (shares @ shares))
