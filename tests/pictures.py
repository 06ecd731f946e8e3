"""Phantom films, and pictures that are no chest film. None is among the recognizer's examples."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import sample_findings

DRAW = {"frontal": draw_frontal, "lateral": draw_lateral}


def phantom(seed, view="frontal", size=64):
    rng = np.random.default_rng([7, seed])
    findings = sample_findings(rng)
    return DRAW[view](findings, sample_anatomy(findings, rng), size, rng)


def noise(rng):
    return Image.fromarray(rng.integers(256, size=(200, 300), dtype=np.uint8))


def fog(rng):
    return Image.fromarray(rng.normal(90, 2, (128, 128)).astype(np.uint8))


def blobs(rng):
    coarse = Image.fromarray(rng.integers(256, size=(5, 5), dtype=np.uint8))
    return coarse.resize((128, 128), Image.Resampling.BICUBIC)


def landscape(rng):
    picture = Image.new("RGB", (160, 120), "skyblue")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 70, 160, 120), "green")
    for x, y in rng.integers(110, size=(25, 2)).tolist():
        pen.ellipse((x, y, x + 45, y + 30), tuple(rng.integers(256, size=3).tolist()))
    return picture.filter(ImageFilter.GaussianBlur(1))


def grey_landscape(rng):
    return landscape(rng).convert("L")


def letter(rng):
    picture = Image.new("L", (300, 400), 255)
    lines = [" ".join(map(str, rng.integers(10**5, size=7))) for _ in range(22)]
    ImageDraw.Draw(picture).text((25, 30), "\n".join(lines), 0)
    return picture


def chest_ct(rng):
    picture = Image.new("L", (128, 128))
    pen = ImageDraw.Draw(picture)
    shapes = {(8, 22, 120, 108): 130, (20, 36, 56, 96): 20, (72, 36, 108, 96): 20}
    for box, shade in (shapes | {(50, 42, 84, 74): 160, (57, 82, 71, 96): 250}).items():
        pen.ellipse((box + rng.integers(-3, 4, 4)).tolist(), shade)
    grain = rng.normal(0, 3, (128, 128))
    return Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8))
