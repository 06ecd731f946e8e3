"""Fit resources/chest_recognizer.safetensors, on IU X-Ray's odd-numbered studies.

python benchmarks/fit_recognizer.py IMAGES_FOLDER indiana_projections.csv OTHERS OUT.safetensors

OTHERS has a folder of PNG files for each kind of picture that is no chest film.

The chest films are also moved, hazed and exposed anew, and phantoms count as chest films. Beside
OTHERS, it learns to refuse drawn shapes, noise, pages and slices, pieces of films, and films
redrawn as CT slices. For the bundled weights, OTHERS held cuttings of 77 pictures that come with
Python packages: 29 photographs and diagrams (scikit-image, scikit-learn, matplotlib, SPORCO), 12
slices of a brain MR (Nilearn) and 36 of an abdominal CT (TotalSegmentator).
"""

import argparse
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from drawn_pictures import BILINEAR, SIDE, as_slice, draw_other, expose, reframe, sicken
from numpy.random import Generator
from PIL import Image, ImageOps
from safetensors.numpy import save_file
from sklearn.neural_network import MLPClassifier

from cxrgen.images.image_names import image_key
from cxrgen.images.radiographs import decode_radiograph, read_radiograph, squash
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening import sketch
from cxrgen.images.screening.recognizer import CLASSES, OTHER, TILTED
from cxrgen.images.view_names import read_views_file
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import sample_findings

Example = tuple[Image.Image, str]

COPIES, PHANTOMS, DRAWINGS = 3, 400, 12_000
CUTTINGS, REFRAMED_DRAWINGS = 10_000, 3_000
MORE_PHANTOMS = 1_200
HIDDEN, EPOCHS = 128, 14


def study_number(path: Path) -> int:
    return int(path.name.removeprefix("CXR").partition("_")[0])


def iu_films(images: Path, projections: Path) -> dict[Path, str]:
    views = read_views_file(projections)
    return {
        path: views[key]
        for path in sorted(images.iterdir())
        if (key := image_key(path.name)) in views
    }


def misposed(film: Image.Image, rng: Generator) -> Image.Image:
    """One of the seven wrong ways up and round, which the recognizer undoes by trying each."""
    negative, turns = divmod(int(rng.integers(1, 8)), 4)
    return (ImageOps.invert(film) if negative else film).rotate(90 * turns)


def variations(film: Image.Image, view: str, rng: Generator) -> Iterator[Example]:
    def varied(degrees: float, zoom: float) -> Image.Image:
        picture = ImageOps.mirror(film) if rng.random() < 0.4 else film
        picture = sicken(picture, rng) if rng.random() < 0.5 else picture
        return expose(reframe(picture, rng, degrees, zoom), rng)

    yield film, view
    for _ in range(COPIES):
        copy = varied(rng.normal(0, 5), rng.uniform(0.75, 1.3))
        yield copy, view
    tilted = varied(rng.choice([-1, 1]) * rng.uniform(22, 45), rng.uniform(0.9, 1.4))
    yield tilted, TILTED[view]
    yield (
        misposed(tilted if rng.random() < 0.25 else copy if rng.random() < 0.5 else film, rng),
        OTHER,
    )
    # A shoulder or a piece of lung has a radiograph's texture, and is no chest.
    side = rng.uniform(0.2, 0.42) * SIDE
    corner = rng.uniform(0, SIDE - side, 2)
    if rng.random() < 0.5:
        yield film.resize(film.size, box=(*corner, *(corner + side))), OTHER


def examples(films: dict[Path, str], rng: Generator) -> Iterator[Example]:
    for path, view in films.items():
        yield from variations(Image.fromarray(read_radiograph(path, SIDE)), view, rng)
    for _ in range(PHANTOMS):
        findings = sample_findings(rng, 0.25)
        anatomy = sample_anatomy(findings, rng)
        for view, draw in ((FRONTAL, draw_frontal), (LATERAL, draw_lateral)):
            film = Image.fromarray(draw(findings, anatomy, rng.choice([24, 32, 48, 64, 128]), rng))
            yield from ((film, view), (misposed(film, rng), OTHER))
    for _ in range(DRAWINGS):
        picture = draw_other(rng)
        yield misposed(picture, rng) if rng.random() < 0.4 else picture, OTHER


def other_examples(files: list[Path], rng: Generator) -> Iterator[Example]:
    """Reframed like the films, so that a slanted margin is no sign of a chest."""
    pictures = [decode_radiograph(file).grey for file in files]
    for number in range(CUTTINGS + REFRAMED_DRAWINGS):
        if number < CUTTINGS:
            whole = pictures[rng.integers(len(pictures))]
            size = np.multiply(whole.size, rng.uniform(0.25, 1.3, 2).clip(max=1))
            corner = rng.uniform(0, whole.size - size)
            picture = whole.resize((SIDE, SIDE), BILINEAR, (*corner, *(corner + size)))
        else:
            picture = draw_other(rng)
        if number >= CUTTINGS or rng.random() < 0.35:
            picture = reframe(picture, rng, rng.uniform(-45, 45), rng.uniform(0.8, 1.4))
        picture = expose(ImageOps.mirror(picture) if rng.random() < 0.5 else picture, rng)
        yield misposed(picture, rng) if rng.random() < 0.8 else picture, OTHER


def slice_examples(films: Iterable[Path], rng: Generator) -> Iterator[Example]:
    for path in films:
        film = Image.fromarray(read_radiograph(path, SIDE))
        film = ImageOps.mirror(film) if rng.random() < 0.5 else film
        yield as_slice(reframe(film, rng, rng.normal(0, 3), rng.uniform(0.65, 1.1)), rng), OTHER


def phantom_examples(rng: Generator) -> Iterator[Example]:
    """Their even shades are like a slice's, so it takes many to tell the two apart."""
    for _ in range(MORE_PHANTOMS):
        findings = sample_findings(rng, 0.25)
        anatomy = sample_anatomy(findings, rng)
        for view, draw in ((FRONTAL, draw_frontal), (LATERAL, draw_lateral)):
            yield Image.fromarray(draw(findings, anatomy, rng.integers(16, 112), rng)), view


def sketched(pictures: Iterable[Example]) -> tuple[np.ndarray, np.ndarray]:
    rows = [
        (sketch.sketch(squash(picture, sketch.SIDE)), CLASSES.index(name))
        for picture, name in pictures
    ]
    return np.stack([row[0] for row in rows]), np.array([row[1] for row in rows])


def fit(sketches: np.ndarray, classes: np.ndarray) -> dict[str, np.ndarray]:
    mean, spread = sketches.mean(axis=0), sketches.std(axis=0)
    network = MLPClassifier((HIDDEN,), alpha=0.1, batch_size=256, max_iter=EPOCHS, random_state=0)
    network.fit((sketches - mean) / spread, classes)
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    weights = {"mean": mean, "spread": spread, "first": first, "first_bias": first_bias}
    weights |= {"second": second, "second_bias": second_bias}
    return {name: np.ascontiguousarray(array, np.float16) for name, array in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("images", "projections", "others", "output"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    films = iu_films(paths.images, paths.projections)
    odd = {path: view for path, view in films.items() if study_number(path) % 2}
    pictures = chain(
        examples(odd, np.random.default_rng(0)),
        other_examples(sorted(paths.others.glob("*/*.png")), np.random.default_rng(1)),
        slice_examples(odd, np.random.default_rng(2)),
        phantom_examples(np.random.default_rng(3)),
    )
    save_file(fit(*sketched(pictures)), paths.output)


if __name__ == "__main__":
    main()
