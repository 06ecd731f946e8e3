"""Stylised frontal and lateral chest films. Findings are bold, unless they are made faint."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cxrgen.sources.phantom.findings import SIDES, DrawnFindings

Layer = NDArray[np.float64]

EDGE = 0.035  # The width of a shape's soft edge.
# Brightness of each tissue.
AIR, LUNG, SOFT_TISSUE, HAZE, HEART, FLUID, METAL = 0.0, 0.27, 0.55, 0.68, 0.72, 0.84, 1.0

# A frontal film is read facing the patient, whose right is the viewer's left.
DIRECTION = {"right": -1, "left": 1}
FAINT_CONTRAST = (0.03, 0.05)


class Canvas:
    """A film at a random tilt. `x` runs from -1 (the viewer's left) to 1, and `y` from -1 (top)."""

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


@dataclass(frozen=True)
class Anatomy:
    """What the films of one study share. Heights are in canvas units."""

    girth: float
    diaphragm: float
    heart_scale: float
    rib_phase: float
    fluid_level: float
    opacity_height: float
    nodule_height: float
    contrast: float = 1  # The share of a faint finding's shadow that shows.


def sample_anatomy(findings: DrawnFindings, rng: np.random.Generator) -> Anatomy:
    return Anatomy(
        girth=rng.uniform(0.95, 1.05),
        diaphragm=rng.uniform(0.55, 0.65),
        heart_scale=rng.uniform(1.6, 1.8) if findings.large_heart else rng.uniform(0.88, 1.05),
        rib_phase=rng.uniform(0, 2 * np.pi),
        fluid_level=rng.uniform(0.24, 0.32),
        opacity_height=rng.uniform(-0.08, 0.0),
        nodule_height=rng.uniform(-0.42, -0.32),
    )


def made_faint(anatomy: Anatomy, findings: DrawnFindings, rng: np.random.Generator) -> Anatomy:
    """Heart sizes overlap, and all else but an effusion is nearly lost in the film's grain."""
    heart_scale = rng.normal(1.13 if findings.large_heart else 1, 0.07)
    return replace(anatomy, contrast=rng.uniform(*FAINT_CONTRAST), heart_scale=heart_scale)


def draw_frontal(
    findings: DrawnFindings, anatomy: Anatomy, size: int, rng: np.random.Generator
) -> NDArray[np.uint8]:
    canvas = Canvas(size, rng)
    x, y, girth, contrast = canvas.x, canvas.y, anatomy.girth, anatomy.contrast
    trunk = inside(0.9 * girth - abs(x)) * inside(y + 0.98 - 0.3 * abs(x))
    canvas.paint(np.maximum(trunk, inside(0.2 - abs(x))), SOFT_TISSUE + 0.08 * y)
    ribs = 0.035 * np.sin(26 * (y - 0.45 * x**2) + anatomy.rib_phase)
    for side in SIDES:
        direction = DIRECTION[side]
        outward, centre = direction * x, direction * 0.42 * girth
        dome = anatomy.diaphragm + 0.9 * (x - 0.8 * centre) ** 2
        lung = canvas.ellipse(centre, 0.18, 0.36 * girth, 0.98) * inside(dome - y)
        canvas.paint(lung, LUNG + ribs)
        if findings.pneumothorax == side:
            collapsed = canvas.ellipse(0.6 * centre, 0.4, 0.42, 0.68)
            canvas.paint(contrast * lung * (1 - collapsed), AIR)
        if findings.opacity == side:
            _paint_opacity(canvas, 1.08 * centre, anatomy.opacity_height, contrast, rng)
        if findings.effusion == side:
            meniscus = anatomy.fluid_level - 0.5 * (outward - 0.3).clip(0) ** 2
            canvas.paint(lung * inside(y - meniscus), FLUID)
    scale = anatomy.heart_scale
    canvas.paint(inside(0.09 - abs(x), 0.08), HEART)
    canvas.paint(canvas.ellipse(0.08, 0.36, 0.26 * scale, 0.24 * scale**0.6), HEART)
    if findings.nodule:
        across = DIRECTION[findings.nodule] * rng.uniform(0.33, 0.43)
        _paint_nodule(canvas, across, anatomy.nodule_height, contrast)
    if findings.tube:
        course = 0.76 * girth - 0.12 * (y - 0.2) ** 2
        _paint_tube(canvas, DIRECTION[findings.tube] * course, contrast)
    return canvas.expose(rng)


def draw_lateral(
    findings: DrawnFindings, anatomy: Anatomy, size: int, rng: np.random.Generator
) -> NDArray[np.uint8]:
    """The patient faces the viewer's left. Both sides overlap, so this view names neither."""
    canvas = Canvas(size, rng)
    x, y, girth, contrast = canvas.x, canvas.y, anatomy.girth, anatomy.contrast
    canvas.paint(canvas.ellipse(0.1, 0.25, 0.74 * girth, 1.6), SOFT_TISSUE + 0.08 * y)
    dome = anatomy.diaphragm + 0.5 * (x + 0.15) ** 2
    lung = canvas.ellipse(0.05, 0.2, 0.56 * girth, 0.95) * inside(dome - y)
    canvas.paint(lung, LUNG + 0.035 * np.sin(24 * (y + 0.5 * x) + anatomy.rib_phase))
    if findings.pneumothorax:
        canvas.paint(contrast * lung * (1 - canvas.ellipse(0.15, 0.4, 0.7, 0.72)), AIR)
    spine = inside(0.08 - abs(x - 0.58 * girth + 0.22 * (y - 0.1) ** 2))
    canvas.paint(spine, HEART + 0.06 * np.sin(34 * y))
    if findings.opacity:
        _paint_opacity(canvas, 0.2, anatomy.opacity_height, contrast, rng)
    if findings.effusion:
        canvas.paint(
            contrast * lung * inside(y - anatomy.fluid_level + 0.2 * x) * inside(x, 0.2), FLUID
        )
    scale = anatomy.heart_scale
    canvas.paint(canvas.ellipse(-0.42 + 0.14 * scale, 0.36, 0.2 * scale, 0.24 * scale**0.6), HEART)
    if findings.nodule:
        _paint_nodule(canvas, rng.uniform(-0.05, 0.15), anatomy.nodule_height, contrast)
    if findings.tube:
        _paint_tube(canvas, -0.42 + 0.2 * (y - 0.2) ** 2, contrast)
    return canvas.expose(rng)


# A broad shadow shows more than a thin one, so it fades faster.
def _paint_opacity(
    canvas: Canvas, x: float, y: float, contrast: float, rng: np.random.Generator
) -> None:
    phase_x, phase_y = rng.uniform(0, 2 * np.pi, 2)
    mottle = 0.16 * np.sin(30 * canvas.x + phase_x) * np.sin(30 * canvas.y + phase_y)
    canvas.paint(contrast**1.1 * canvas.ellipse(x, y, 0.25, 0.22, edge=0.12), HAZE + mottle)


def _paint_nodule(canvas: Canvas, x: float, y: float, contrast: float) -> None:
    canvas.paint(contrast * canvas.ellipse(x, y, 0.13, 0.13), METAL)


def _paint_tube(canvas: Canvas, course: Layer, contrast: float) -> None:
    """`course` is the tube's x at each height."""
    canvas.paint(
        contrast**0.9 * inside(0.036 - abs(canvas.x - course)) * inside(canvas.y + 0.65), METAL
    )
