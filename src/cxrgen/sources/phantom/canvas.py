"""Soft-edged shapes on a film that was positioned by hand, and so never twice the same."""

import numpy as np
from numpy.typing import NDArray

Layer = NDArray[np.float64]

EDGE = 0.035


class Canvas:
    """`x` runs from -1 (the viewer's left) to 1, and `y` from -1 (top) to 1."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        axis = np.linspace(-1, 1, size)
        across, down = np.meshgrid(axis, axis)
        tilt, zoom = rng.uniform(-0.05, 0.05), rng.uniform(0.95, 1.05)
        shift_x, shift_y = rng.uniform(-0.05, 0.05, 2)
        self.x: Layer = (across * np.cos(tilt) - down * np.sin(tilt)) * zoom + shift_x
        self.y: Layer = (across * np.sin(tilt) + down * np.cos(tilt)) * zoom + shift_y
        self.brightness: Layer = np.full((size, size), 0.04)

    def ellipse(self, x: float, y: float, width: float, height: float, edge: float = EDGE) -> Layer:
        """`width` and `height` are radii."""
        radius = np.sqrt(((self.x - x) / width) ** 2 + ((self.y - y) / height) ** 2)
        return inside((1 - radius) * min(width, height), edge)

    def paint(self, shape: Layer, brightness: float | Layer) -> None:
        self.brightness += shape * (brightness - self.brightness)

    def expose(self, rng: np.random.Generator) -> NDArray[np.uint8]:
        exposed = self.brightness.clip(0, 1) ** rng.uniform(0.88, 1.12) * rng.uniform(0.92, 1.04)
        grain = rng.normal(0, rng.uniform(0.008, 0.02), exposed.shape)
        film: NDArray[np.uint8] = np.rint((exposed + grain).clip(0, 1) * 255).astype(np.uint8)
        return film


def inside(depth: Layer, edge: float = EDGE) -> Layer:
    """1 where `depth` is positive and 0 where it is negative, with a ramp between."""
    return (depth / edge + 0.5).clip(0, 1)
