"""How well the pixel method agrees with indiana_projections.csv, and where it refuses.

python benchmarks/view_agreement.py REPORTS_FOLDER IMAGES_FOLDER indiana_projections.csv

Each subset is drawn 20 times, and a film that is set aside counts as disagreeing. The method's
thresholds were chosen with these same films in view, so no figure is a held-out one.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image, ImageOps

from cxrgen.images.film_check import THUMBNAIL_SIZE
from cxrgen.images.radiographs import read_radiograph
from cxrgen.images.schemas import FRONTAL
from cxrgen.images.view_decision import (
    ViewsUnclearError,
    decide_views,
    frontal_probabilities,
    is_confident,
)
from cxrgen.sources.iu import parse_collection

Pixels = NDArray[np.uint8]
Alteration = Callable[[Image.Image], Image.Image]

DRAWS = 20
THREADS = 2
WORKING_SIZE = 96


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("reports", "images", "projections"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    films = parse_collection(paths.reports, paths.images).films
    listed = decide_views(films, paths.projections, THREADS).views

    start = time.perf_counter()
    decided = decide_views(films, None, THREADS).views
    seconds = time.perf_counter() - start
    found = listed["image_id"].map(decided.set_index("image_id")["view"])
    agreeing = found == listed["view"]
    print(
        f"{agreeing.sum()} of {len(listed)} films agree ({agreeing.mean():.2%}); "
        f"{(found.notna() & ~agreeing).sum()} differ; {found.isna().sum()} are set aside; "
        f"{seconds:.0f} s\n"
    )

    rng = np.random.default_rng(0)
    images = [Image.fromarray(read_radiograph(Path(path), WORKING_SIZE)) for path in listed["path"]]
    thumbnails = shrink(images)
    print("| collection | refused | agreement | lowest |\n|---|---|---|---|")
    for name, draws in subsets(listed, rng):
        print_row(name, [agreement(draw, thumbnails[draw.index]) for draw in draws])
    for name, alter in alterations(rng).items():
        print_row(name, [agreement(listed, shrink([alter(image) for image in images]))])


def subsets(
    listed: pd.DataFrame, rng: np.random.Generator
) -> Iterator[tuple[str, list[pd.DataFrame]]]:
    frontal, lateral = listed[listed["view"] == FRONTAL], listed[listed["view"] != FRONTAL]

    def studies(count: int) -> pd.DataFrame:
        chosen = rng.choice(listed["study_id"].unique(), count, replace=False)
        return listed[listed["study_id"].isin(chosen)]

    def films(frontals: int, laterals: int, per_study: int) -> pd.DataFrame:
        drawn = pd.concat(
            [frontal.sample(frontals, random_state=rng), lateral.sample(laterals, random_state=rng)]
        )
        return drawn.assign(study_id=np.arange(len(drawn)) // per_study)

    for count in (15, 30, 60, 500):
        yield f"{count} studies", [studies(count) for _ in range(DRAWS)]
    for name, shape in {
        "400 frontal and 100 lateral, unpaired": (400, 100, 1),
        "100 frontal and 400 lateral, unpaired": (100, 400, 1),
        "450 frontal and 50 lateral, unpaired": (450, 50, 1),
        "120 frontal": (120, 0, 1),
        "1,000 frontal, in pairs": (1000, 0, 2),
        "120 lateral": (0, 120, 1),
        "1,000 lateral, in pairs": (0, 1000, 2),
    }.items():
        yield name, [films(*shape) for _ in range(DRAWS)]
    yield "all, unpaired", [listed.assign(study_id=listed["image_id"])]


def alterations(rng: np.random.Generator) -> dict[str, Alteration]:
    """Ways in which another copy of the collection could differ from the one at hand."""

    def gamma(power: float) -> Alteration:
        table = [round(255 * (level / 255) ** power) for level in range(256)]
        return lambda image: image.point(table)

    def noise(image: Image.Image) -> Image.Image:
        return Image.fromarray(rng.integers(0, 256, image.size, dtype=np.uint8))

    margin = WORKING_SIZE // 10
    return {
        "all, gamma 0.5": gamma(0.5),
        "all, gamma 2": gamma(2),
        "all, histogram equalised": ImageOps.equalize,
        "all, 10% cropped from each edge": lambda image: ImageOps.crop(image, margin),
        "all, 10% black added to each edge": lambda image: ImageOps.expand(image, margin),
        "all, half mirrored": lambda image: ImageOps.mirror(image) if rng.integers(2) else image,
        "all, in negative": ImageOps.invert,
        "all, sideways": lambda image: image.rotate(90),
        "noise": noise,
    }


def shrink(images: list[Image.Image]) -> Pixels:
    size = (THUMBNAIL_SIZE, THUMBNAIL_SIZE)
    return np.stack([np.asarray(image.resize(size, Image.Resampling.BILINEAR)) for image in images])


def agreement(listed: pd.DataFrame, thumbnails: Pixels) -> float | None:
    """None for a refusal. A film that would be set aside counts against the method."""
    try:
        probabilities = frontal_probabilities(thumbnails, listed["study_id"].to_numpy(dtype=str))
    except ViewsUnclearError:
        return None
    same = (probabilities > 0.5) == (listed["view"] == FRONTAL).to_numpy()
    return float((same & is_confident(probabilities)).mean())


def print_row(name: str, outcomes: list[float | None]) -> None:
    shares = [share for share in outcomes if share is not None]
    mean = f"{np.mean(shares):.1%}" if shares else ""
    lowest = f"{min(shares):.1%}" if len(shares) > 1 else ""
    print(f"| {name} | {len(outcomes) - len(shares)} of {len(outcomes)} | {mean} | {lowest} |")


if __name__ == "__main__":
    main()
