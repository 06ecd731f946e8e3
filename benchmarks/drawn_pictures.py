"""Random pictures of anything but a chest film, and random ways to spoil a real one."""

import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

SIDE = 128
BILINEAR = Image.Resampling.BILINEAR
Y, X = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j].astype(np.float32)
FONTS = [ImageFont.load_default(size) for size in (6, 8, 11, 16, 28)]


def grey(values: np.ndarray) -> Image.Image:
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def field(rng: Generator, cells: int) -> np.ndarray:
    """Smooth noise, with about that many bumps to a side."""
    coarse = Image.fromarray(rng.standard_normal((cells, cells), dtype=np.float32))
    return np.asarray(coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def clouds(rng: Generator) -> Image.Image:
    """From white noise to a few soft blobs."""
    slope = rng.uniform(-0.5, 2)
    total = sum(field(rng, cells) / cells**slope for cells in (2, 3, 6, 12, 24, 64, 128))
    total = (total - total.mean()) / total.std()
    if rng.random() < 0.3:
        total += total[:, ::-1]
    if rng.random() < 0.3:
        total -= rng.uniform(1, 4) * (X**2 + rng.random() * Y**2 - 0.5)
    return grey(rng.uniform(60, 190) + rng.uniform(20, 80) * total)


def leaves(rng: Generator) -> Image.Image:
    """Shapes of all sizes that hide each other, which gives a photograph's statistics."""
    picture = Image.new("L", (SIDE, SIDE), int(rng.integers(256)))
    pen = ImageDraw.Draw(picture)
    for size in np.sort(SIDE / rng.uniform(1.2, 25, int(2 ** rng.uniform(1, 6.5))))[::-1]:
        centre, shade = rng.uniform(0, SIDE, 2), int(rng.integers(256))
        reach = size * rng.uniform(0.2, 1.5, 2)
        if (kind := rng.integers(4)) == 0:
            pen.polygon((centre + reach * rng.uniform(-1, 1, (4, 2))).ravel().tolist(), shade)
        else:
            shape = pen.rectangle if kind == 1 else pen.ellipse
            shape([*(centre - reach), *(centre + reach)], shade)
    if rng.random() < 0.25:
        picture.paste(ImageOps.mirror(picture).crop((0, 0, SIDE // 2, SIDE)))
    return Image.blend(picture, clouds(rng), rng.uniform(0, 0.6))


def section(rng: Generator) -> Image.Image:
    """A CT or MR slice: tissues of even shade in an outline, often with two dark lungs."""
    x, y = (axis + rng.uniform(0, 0.06) * field(rng, 6) for axis in (X, Y))

    def oval(across: float, down: float, width: float, height: float) -> np.ndarray:
        return ((x - across) / width) ** 2 + ((y - down) / height) ** 2 < 1

    width, height = rng.uniform(0.55, 1.05), rng.uniform(0.5, 1.05)
    air, tissue = rng.uniform(0, 25), rng.uniform(60, 220)
    picture = np.where(oval(0, 0, width, height), rng.uniform(50, 255), air)
    inner = oval(0, 0, *np.multiply((width, height), rng.uniform(0.8, 0.97)))
    picture[inner] = (tissue + rng.uniform(0, 30) * field(rng, rng.integers(5, 30)))[inner]
    if rng.random() < 0.6:
        size = rng.uniform(0.25, 0.4) * width, rng.uniform(0.5, 0.8) * height
        lung = air + rng.uniform(0, 50) + rng.uniform(0, 15) * field(rng, 50)
        for side in (-1, 1):
            picture = np.where(oval(side * 0.45 * width, 0, *size), lung, picture)
        picture[oval(0.08, rng.uniform(-0.3, 0.3), *rng.uniform(0.1, 0.3, 2))] = tissue
        picture[oval(0, 0.6 * height, 0.1, 0.1)] = 245
    for _ in range(rng.integers(8)):
        organ = oval(*rng.uniform(-0.6, 0.6, 2), *rng.uniform(0.03, 0.25, 2))
        picture[organ & inner] = rng.uniform(0, 255)
    return grey(picture + rng.uniform(0, 10) * field(rng, SIDE))


def limb(rng: Generator) -> Image.Image:
    """A radiograph of something else: soft rods and blobs that add up, on black."""
    total = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(rng.integers(2, 9)):
        along = X - rng.normal(0, 0.3) + rng.normal(0, 0.3) * Y
        depth = 1 - (along / rng.uniform(0.05, 0.7)) ** 2
        depth -= ((Y - rng.normal(0, 0.5)) / rng.uniform(0.3, 2)) ** 2
        total += rng.uniform(0.2, 1) * np.sqrt(depth.clip(0))
    return grey(240 * total / (total.max() + 1e-3) * (1 + 0.05 * field(rng, 20)))


def page(rng: Generator) -> Image.Image:
    picture = Image.new("L", (SIDE, SIDE), int(rng.integers(170, 256)))
    font, margin = FONTS[rng.integers(len(FONTS))], rng.integers(25)
    letters, pen = list(string.ascii_letters + " " * 10), ImageDraw.Draw(picture)
    for row in range(margin, rng.integers(40, SIDE), int(font.size * rng.uniform(1.1, 3))):
        words = "".join(rng.choice(letters, rng.integers(2, 240 // font.size)))
        pen.text((margin, row), words, int(rng.integers(90)), font)
    return Image.blend(picture, clouds(rng), rng.uniform(0, 0.2))


def pattern(rng: Generator) -> Image.Image:
    """Ramps, stripes, checks and rings."""
    a, b = rng.normal(0, 2 ** rng.uniform(-1, 4), 2)
    waves = [a * X + b * Y, a * np.hypot(X, Y), 2 * np.sin(a * X) * np.sin(b * Y)]
    wave = np.sin(waves[rng.integers(3)] + rng.uniform(0, 6))
    return grey(128 + 2 ** rng.uniform(5, 9) * wave + rng.uniform(0, 8) * field(rng, SIDE))


# Each with its share of the pictures.
KINDS = {clouds: 0.25, leaves: 0.35, section: 0.25, limb: 0.08, page: 0.03, pattern: 0.04}


def draw_other(rng: Generator) -> Image.Image:
    picture = list(KINDS)[rng.choice(len(KINDS), p=list(KINDS.values()))](rng)
    if rng.random() < 0.4:
        picture = picture.filter(ImageFilter.BoxBlur(rng.uniform(0.3, 3)))
    return picture


def reframe(film: Image.Image, rng: Generator, degrees: float, zoom: float) -> Image.Image:
    """Turned, moved and stretched. `zoom` is the share of the film's width that stays in view."""
    angle, half = np.radians(degrees), film.width / 2
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = turn * zoom * rng.uniform(0.9, 1.1, 2)
    shift = half * (1 + rng.normal(0, 0.07, 2)) - matrix @ (half, half)
    fill = int(rng.choice([0, 0, 0, 255, rng.integers(256)]))
    coefficients = np.c_[matrix, shift].ravel().tolist()
    return film.transform(film.size, Image.Transform.AFFINE, coefficients, BILINEAR, fillcolor=fill)


def sicken(film: Image.Image, rng: Generator) -> Image.Image:
    """As at the bedside: haze over the lungs, and leads across them."""
    pixels = np.asarray(film, np.float32)
    haze = (rng.uniform(0, 0.6) + rng.uniform(0, 0.4) * field(rng, rng.integers(3, 10))).clip(
        0, 0.9
    )
    chest = np.exp(-((X / 0.8) ** 4) - (Y / 0.85) ** 4)
    film = grey(pixels + haze * chest * (np.quantile(pixels[::4, ::4], 0.8) - pixels).clip(0))
    for _ in range(rng.integers(4)):
        ImageDraw.Draw(film).line(rng.uniform(0, SIDE, 6).tolist(), int(rng.integers(170, 256)))
    return film


def as_slice(film: Image.Image, rng: Generator) -> Image.Image:
    """A coronal or sagittal CT slice: a film's outlines, with nothing lying over anything else."""
    depth = np.asarray(film.filter(ImageFilter.BoxBlur(rng.uniform(2, 5))), np.float32)
    air = depth + rng.uniform(0, 8) * field(rng, 12) < np.quantile(depth, rng.uniform(0.3, 0.6))
    vessels = (field(rng, rng.integers(30, 70)) - rng.uniform(1.2, 2.5)).clip(0) * rng.uniform(
        0, 250
    )
    lung = rng.uniform(0, 80) + vessels
    organs = np.sign(field(rng, rng.integers(5, 25)) + (depth - depth[~air].mean()) / 30)
    tissue = rng.uniform(90, 240) + rng.uniform(0, 50) * organs
    tissue += (field(rng, 30) > 1.6) * rng.uniform(0, 130)
    picture = grey(np.where(air, lung, tissue) + rng.uniform(0, 5) * field(rng, SIDE))
    return picture.filter(ImageFilter.BoxBlur(rng.uniform(0, 0.8)))


def expose(film: Image.Image, rng: Generator) -> Image.Image:
    """Another curve, and now and then grain or a low resolution."""
    if rng.random() < 0.15:
        film = ImageOps.equalize(film)
    levels = np.linspace(-rng.uniform(0, 0.15), 1 + rng.uniform(0, 0.1), 256).clip(0, 1)
    film = film.point((255 * levels ** np.exp(rng.normal(0, 0.35))).astype(int).tolist())
    if rng.random() < 0.15:
        film = grey(np.asarray(film) + rng.uniform(0, 14) * field(rng, SIDE))
    if rng.random() < 0.1:
        film = film.resize((rng.integers(32, 64),) * 2, BILINEAR)
    return film
