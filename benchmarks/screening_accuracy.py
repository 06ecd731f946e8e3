"""What `predict` refuses, corrects and cuts off, on pictures that had no part in its design.

python benchmarks/screening_accuracy.py IMAGES_FOLDER indiana_projections.csv
    [--films FOLDER...] [--others FOLDER...] [--model MODEL_FOLDER]

`--films` are chest films from elsewhere, and `--others` are no chest films. With `--model`, it
counts the reports that bars change. Of IU X-Ray, it reads the studies whose number divides by 4.

The thresholds were chosen on the studies whose number leaves 2, and on 1,090 NIH films. For the
manual's figures, `--films` were 477 NIH films of other patients. `--others` were OpenCV's sample
pictures, and slices of a head MR (MRIcron) and of a body MR and a chest CT (TotalSegmentator).
They were counted without the refusals for a slant, a mirroring or an unsure correction, which can
only add to them. The films redrawn as CT slices and the trait `shades` were added after a first
run, so the rows of the chest CT and of phantoms unlike IU are optimistic.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from drawn_pictures import clouds, page, section
from fit_recognizer import iu_films, study_number
from PIL import Image, ImageFilter, ImageOps

from cxrgen.errors import CxrgenError
from cxrgen.images.correction import UNCHANGED, Correction
from cxrgen.images.radiographs import (
    Radiograph,
    decode_radiograph,
    read_radiograph,
    trimmed_radiograph,
)
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening.borders import film_box
from cxrgen.images.screening.training_films import FilmSummary
from cxrgen.images.screening.verdict import FilmVerdict, judge
from cxrgen.images.study_films import read_study
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import sample_findings

SIZE, SAMPLE, REPORTED_STUDIES = 224, 200, 10
Change = Callable[[Image.Image], Image.Image]
FAULTS: dict[str, Change] = {
    "A quarter turn anticlockwise": Correction(1).apply,
    "A quarter turn clockwise": Correction(3).apply,
    "A half turn": Correction(2).apply,
    "Flipped top to bottom": ImageOps.flip,
    "Inverted": ImageOps.invert,
    "Inverted, with a half turn": Correction(2, invert=True).apply,
    "Mirrored": ImageOps.mirror,
    "Turned by 30°": lambda film: film.rotate(30, Image.Resampling.BILINEAR),
}
EXPOSURES: dict[str, Change] = {
    "Half as bright": lambda film: film.point(lambda level: level // 2),
    "Blurred by 2 pixels": lambda film: film.filter(ImageFilter.GaussianBlur(2)),
    "With noise": lambda film: Image.blend(film, Image.effect_noise(film.size, 60), 0.15),
}
# Left, top, right and bottom, and the shade.
BARS = {
    "Black bars": ((45, 0, 45, 0), 0),
    "Black border": ((22,) * 4, 0),
    "White border": ((22,) * 4, 255),
    "Thin grey border": ((4,) * 4, 128),
}


def judged(picture: Image.Image) -> FilmVerdict:
    picture = picture.crop(film_box(np.asarray(picture), lossy=False))
    return judge(Path(), Radiograph(picture, picture, "PNG"))


def count(flags: Iterable[object]) -> str:
    flags = list(map(bool, flags))
    return f"{sum(flags)} of {len(flags)}"


def print_files(name: str, paths: Sequence[Path]) -> None:
    films = {path: trimmed_radiograph(path, None) for path in paths}
    verdicts = [judge(path, film) for path, film in films.items()]
    cut = [film.grey.size != decode_radiograph(path).grey.size for path, film in films.items()]
    print(
        f"{name}: refused {count(verdict.refusal for verdict in verdicts)};",
        f"changed {count(v.correction != UNCHANGED and not v.refusal for v in verdicts)};",
        f"frontal {count(verdict.view == FRONTAL for verdict in verdicts)};",
        f"lateral {count(verdict.view == LATERAL for verdict in verdicts)};",
        f"cut {count(cut)}",
    )


def outcome(upright: dict[str, Path], given: dict[str, Path]) -> str:
    """Both map a view to its film. "Restored" means that a model gets the very same pixels."""
    try:
        pixels = read_study(**given, size=64).pixels(64)
    except CxrgenError:
        return "refused"
    paths = upright[FRONTAL], upright.get(LATERAL, upright[FRONTAL])
    expected = [read_radiograph(path, 64) for path in paths]
    return "restored" if np.array_equal(pixels, expected) else "missed"


def print_faults(
    name: str, studies: Sequence[dict[str, Path]], views: Sequence[str], folder: Path
) -> None:
    """With the films of those `views` altered. All are PNG, so that their bars are cut alike."""

    def saved(study: dict[str, Path], change: Change, prefix: str) -> dict[str, Path]:
        for view, path in study.items():
            film = decode_radiograph(path).grey
            (change(film) if view in views else film).save(
                folder / f"{prefix}-{view}.png", compress_level=0
            )
        return {view: folder / f"{prefix}-{view}.png" for view in study}

    outcomes = defaultdict(Counter)
    for study in studies:
        upright = saved(study, UNCHANGED.apply, "upright")
        for fault, change in FAULTS.items():
            outcomes[fault][outcome(upright, saved(study, change, "altered"))] += 1
    for fault, counts in outcomes.items():
        print(f"{name}, {fault}: {dict(counts)}")


def print_views(pairs: Sequence[dict[str, Path]]) -> None:
    for name, read in {
        "Views not given": lambda pair: read_study(*pair.values()),
        "Views swapped": lambda pair: read_study(frontal=pair[LATERAL], lateral=pair[FRONTAL]),
        "A lone frontal": lambda pair: read_study(pair[FRONTAL]),
        "A lone lateral": lambda pair: read_study(pair[LATERAL]),
    }.items():
        counts = Counter()
        for pair in pairs:
            try:
                counts["right" if read(pair).frontal == pair[FRONTAL] else "wrong"] += 1
            except CxrgenError:
                counts["refused"] += 1
        print(f"{name}: {dict(counts)}")


def phantoms(draw: Callable[..., np.ndarray], size: int) -> list[np.ndarray]:
    rng, films = np.random.default_rng(size), []
    for _ in range(SAMPLE // 2):
        findings = sample_findings(rng)
        films.append(draw(findings, sample_anatomy(findings, rng), size, rng))
    return films


def print_drawings() -> None:
    for size in (32, 96):
        films = [film for draw in (draw_frontal, draw_lateral) for film in phantoms(draw, size)]
        verdicts = [judged(Image.fromarray(film)) for film in films]
        print(
            f"Phantoms of {size}: refused or changed",
            count(not v.is_fine for v in verdicts),
        )
    rng = np.random.default_rng(2)
    for draw in (clouds, page, section):
        print(f"{draw.__name__}: refused", count(judged(draw(rng)).refusal for _ in range(100)))


def print_unlike(train: list[Path], test: list[Path], elsewhere: dict[str, list[Path]]) -> None:
    summary = FilmSummary.of([read_radiograph(path, SIZE) for path in train[:400]])
    sets = {"IU": test, **elsewhere}
    films = {name: [read_radiograph(path, SIZE) for path in paths] for name, paths in sets.items()}
    for name, change in EXPOSURES.items():
        films[name] = [np.asarray(change(Image.fromarray(film))) for film in films["IU"][:SAMPLE]]
    films["Phantoms"] = phantoms(draw_frontal, SIZE)
    for name, group in films.items():
        print(f"{name}: unlike IU's frontal films", count(map(summary.differences, group)))


def barred(path: Path, name: str, suffix: str, folder: Path) -> Path:
    target = folder / f"{path.stem}{suffix}"
    ImageOps.expand(decode_radiograph(path).grey, *BARS[name]).save(target, compress_level=1)
    return target


def print_bars(paths: Sequence[Path], folder: Path) -> None:
    for name, ((left, top, *_), _) in BARS.items():
        for suffix in (".png", ".jpg"):
            misses = []
            for path in paths:
                pixels = np.asarray(decode_radiograph(barred(path, name, suffix, folder)).grey)
                plain_box = film_box(np.asarray(decode_radiograph(path).grey), lossy=True)
                found = film_box(pixels, lossy=suffix == ".jpg")
                misses.append(np.abs(np.subtract(found, plain_box) - (left, top, left, top)).max())
            exact, near = (count(miss <= most for miss in misses) for most in (0, 2))
            print(f"{name}, {suffix}: cut exactly {exact}; within 2 pixels {near}")


def print_reports(model: Path, studies: Sequence[dict[str, Path]], folder: Path) -> None:
    from cxrgen.methods.predictor import Predictor

    predictor = Predictor(model)

    def predict(change: Callable[[Path], Path]) -> list[tuple[str, int]]:
        films = [read_study(**{view: change(study[view]) for view in study}) for study in studies]
        return [
            (prediction.report, len(prediction.findings or ()))
            for prediction in predictor.predict_all(films)
        ]

    def saved_again(path: Path) -> Path:
        decode_radiograph(path).grey.save(folder / path.name, quality=60)
        return folder / path.name

    plain = predict(lambda path: path)
    changes = {"No bars, saved again as JPEG": saved_again}
    for name in ("Black bars", "White border"):
        for suffix in (".png", ".jpg"):
            changes[f"{name}, {suffix}"] = lambda p, n=name, s=suffix: barred(p, n, s, folder)
    for name, change in changes.items():
        found = predict(change)
        print(
            f"{name}: same report {count(a == b for a, b in zip(plain, found, strict=True))};",
            f"findings {sum(n for _, n in found)} against {sum(n for _, n in plain)}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("images", "projections"):
        parser.add_argument(name, type=Path)
    for name in ("--films", "--others"):
        parser.add_argument(name, type=Path, nargs="*", default=[])
    parser.add_argument("--model", type=Path)
    given = parser.parse_args()
    views = iu_films(given.images, given.projections)
    held_out = [path for path in views if study_number(path) % 4 == 0]
    by_view = {view: [p for p in held_out if views[p] == view] for view in (FRONTAL, LATERAL)}
    elsewhere = {folder.name: sorted(folder.iterdir()) for folder in given.films}
    others = {folder.name: sorted(folder.iterdir()) for folder in given.others}
    for name, paths in (by_view | elsewhere | others).items():
        print_files(name, paths)
    print_drawings()

    sample = held_out[:: len(held_out) // SAMPLE][:SAMPLE]
    studies = defaultdict(dict)
    for path in held_out:
        studies[study_number(path)].setdefault(views[path], path)
    pairs = [study for study in studies.values() if len(study) == 2]
    print_views(pairs)
    train = [path for path in views if study_number(path) % 2 and views[path] == FRONTAL]
    print_unlike(train, by_view[FRONTAL], elsewhere)
    with tempfile.TemporaryDirectory() as folder:
        for altered in ([FRONTAL], [FRONTAL, LATERAL], [LATERAL]):
            print_faults(f"IU, {' and '.join(altered)}", pairs[:SAMPLE], altered, Path(folder))
        for name, paths in elsewhere.items():
            print_faults(name, [{FRONTAL: path} for path in paths], [FRONTAL], Path(folder))
        print_bars(sample, Path(folder))
        if given.model:
            print_reports(given.model, pairs[:REPORTED_STUDIES], Path(folder))


if __name__ == "__main__":
    main()
