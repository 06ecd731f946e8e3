"""Which films are frontal and which lateral: as a views file or the source says, else by pixels.

The pixel method needs no labels and no pretrained weights. Anatomy gives a first guess: a frontal
film has a bright mediastinum between two dark lungs. A linear model of edge directions is then
trained on its own guesses, which corrects those mistakes. docs/images.md has the measurements.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import BAD_FILMS, Limit, of_kinds
from cxrgen.images.film_check import THUMBNAIL_SIZE, FilmScreener
from cxrgen.images.image_names import image_key
from cxrgen.images.schemas import FRONTAL, LATERAL, SET_ASIDE, VIEWS
from cxrgen.images.screening.verdict import FilmVerdict
from cxrgen.images.view_names import COLUMNS, read_views_file

Floats = NDArray[np.floating]

# Midline contrast, in standard deviations of a film's brightness.
FIRST_GUESS_CONTRAST = 0.6
MIN_FRONTAL_CONTRAST = 1.0
MAX_LATERAL_CONTRAST = 0.45

MIN_FILMS_PER_VIEW = 20
MIN_SHARE_PER_VIEW = 0.15
MIN_RESEMBLANCE = 0.5
MIN_CONFIDENCE = 0.6
MAX_UNSURE_SHARE = 0.05

EDGE_DIRECTIONS, CELL_SIZE, COMPONENTS = 8, 4, 40
MAX_ROUNDS = 20
# Odds that a study of two films has one of each view, against two of a kind.
MIXED_PAIR_ODDS = 20.0

LUNG_ROWS = slice(7, 17)

# Where only a few views are unknown, this many studies with known views are added as examples.
EXAMPLE_STUDIES = 100


class ViewsUnclearError(Exception):
    """The reason why the pixels do not tell."""


@dataclass(frozen=True)
class DecidedViews:
    views: pd.DataFrame
    set_aside: pd.DataFrame


def decide_views(
    films: pd.DataFrame,
    views_file: Path | None,
    threads: int,
    limit: Limit | None = None,
    source: str = "NAME",
    manifest: str | None = None,
) -> DecidedViews:
    """Each of `films` ends up in one of the two tables, in the order given.

    Where all views are known, no film is decoded. `source` and `manifest` are for messages.
    """
    films = films.reset_index(drop=True)
    films = films.assign(view=films["given_view"], decoded=False, reason="")
    if views_file is not None:
        _look_up(films, views_file)
    elif (films["view"] == "").any():
        thumbnails = _decode(films, threads)
        if limit:
            bad = of_kinds(films.rename(columns={"path": "file"}), BAD_FILMS)
            limit.check(bad, len(thumbnails), "films")
        try:
            _classify(films, thumbnails)
        except ViewsUnclearError as error:
            raise CxrgenError(_refusal(films, str(error), source, manifest)) from error
    known = films["reason"] == ""
    set_aside = films[~known].rename(columns={"path": "file"})
    return DecidedViews(
        views=films.loc[known, list(VIEWS.columns)].reset_index(drop=True),
        set_aside=set_aside[list(SET_ASIDE.columns)].reset_index(drop=True),
    )


def _look_up(films: pd.DataFrame, views_file: Path) -> None:
    listed = read_views_file(views_file)
    films["view"] = [listed.get(image_key(image_id), "") for image_id in films["image_id"]]
    unlisted = films["view"] == ""
    if unlisted.all():
        raise CxrgenError(
            f"{views_file} gives a view to none of the {len(films)} films. Its {COLUMNS[0]!r} "
            f"column must hold image ids or file names, such as {', '.join(films['image_id'][:2])}."
        )
    films.loc[unlisted, "reason"] = "not in the views file"


def _decode(films: pd.DataFrame, threads: int) -> NDArray[np.uint8]:
    """Make upright thumbnails for the pixel method, and fill in `decoded` and `reason`."""
    studies = {view: films["study_id"][films["view"] == view] for view in ("", FRONTAL, LATERAL)}
    examples = studies[FRONTAL][studies[FRONTAL].isin(studies[LATERAL])].unique()[:EXAMPLE_STUDIES]
    films["decoded"] = wanted = films["study_id"].isin({*studies[""], *examples})
    paths = films.loc[wanted, "path"].tolist()
    screener = FilmScreener(films, threads)
    thumbnails, reasons = zip(*screener.thumbnails(paths), strict=True)
    films.loc[wanted, "reason"] = list(reasons)
    corrections = (screener.verdicts.get(Path(path), FilmVerdict()).correction for path in paths)
    pairs = zip(corrections, map(Image.fromarray, thumbnails), strict=True)
    return np.stack([np.asarray(correction.apply(thumbnail)) for correction, thumbnail in pairs])


def _classify(films: pd.DataFrame, thumbnails: NDArray[np.uint8]) -> None:
    readable = (films.loc[films["decoded"], "reason"] == "").to_numpy()
    judged = films[films["decoded"]][readable]
    # One thread, so that rounding, and with it a close call, does not depend on `--cores`.
    with threadpool_limits(1):
        study_ids = judged["study_id"].to_numpy(dtype=str)
        probabilities = frontal_probabilities(thumbnails[readable], study_ids)
    unknown = (judged["view"] == "").to_numpy()
    rows, probabilities = judged.index[unknown], probabilities[unknown]
    films.loc[rows, "view"] = np.where(probabilities > 0.5, FRONTAL, LATERAL)
    films.loc[rows, "reason"] = np.where(is_confident(probabilities), "", "view is unclear")


def _refusal(films: pd.DataFrame, cause: str, source: str, manifest: str | None) -> str:
    unknown, bad = films[films["view"] == ""], films[films["reason"] != ""]
    if len(bad):
        cause += f" ({len(bad)} left out, such as {bad['path'].iloc[0]}: {bad['reason'].iloc[0]})"
    way_out = (
        f"Write frontal or lateral in the column `view` of {manifest}. It is missing for "
        f"{len(unknown)} films, such as those of study {unknown['study_id'].iloc[0]}."
        if manifest
        else f"Give a views file, a CSV with the columns {' and '.join(COLUMNS)}, in the setting "
        f"`sources.{source}.views`."
    )
    folder = Path(unknown["path"].iloc[0]).parent
    return f"The pixels do not tell frontal from lateral films in {folder}: {cause}. {way_out}"


def frontal_probabilities(thumbnails: NDArray[np.uint8], study_ids: NDArray[np.str_]) -> Floats:
    """[films, 32, 32], [films] -> [films]. Raises ViewsUnclearError rather than guess."""
    if len(thumbnails) < 2 * MIN_FILMS_PER_VIEW:
        raise ViewsUnclearError(
            f"there are {len(thumbnails)} readable films, and it takes {MIN_FILMS_PER_VIEW} of "
            "each view"
        )
    films = _standardize(thumbnails.astype(np.float32))
    log_odds = _self_train(_edge_features(films), _midline_contrast(films) > FIRST_GUESS_CONTRAST)
    # Checked before pairs are used: they would force two views on a collection that has one.
    _check_anatomy(frontal=films[log_odds > 0], lateral=films[log_odds <= 0])
    probabilities: Floats = 0.5 + 0.5 * np.tanh(_weigh_pairs(log_odds, study_ids) / 2)
    unsure = ~is_confident(probabilities)
    if unsure.mean() > MAX_UNSURE_SHARE:
        raise ViewsUnclearError(f"{unsure.sum()} of {len(films)} films could be either view")
    return probabilities


def is_confident(probabilities: Floats) -> NDArray[np.bool_]:
    return np.maximum(probabilities, 1 - probabilities) >= MIN_CONFIDENCE


def _standardize(films: Floats) -> Floats:
    centred = films - films.mean(axis=(1, 2), keepdims=True)
    standardized: Floats = centred / (centred.std(axis=(1, 2), keepdims=True) + 1e-6)
    return standardized


def _midline_contrast(films: Floats) -> Floats:
    """How far a column near the centre outshines both its flanks, at the height of the lungs."""
    profile = films[:, LUNG_ROWS].mean(axis=1)

    def band(start: int, stop: int) -> Floats:
        brightness: Floats = profile[:, start:stop].mean(axis=1)
        return brightness

    contrasts = [
        band(centre - 1, centre + 1)
        - np.maximum(band(centre - 9, centre - 3), band(centre + 3, centre + 9))
        for centre in range(13, 20)
    ]
    best: Floats = np.max(contrasts, axis=0)
    return best


def _edge_features(films: Floats) -> Floats:
    """Histograms of signed edge direction per cell, which exposure hardly changes."""
    down, across = np.gradient(films, axis=(1, 2))
    strength, direction = np.hypot(across, down), np.arctan2(down, across)
    cells = THUMBNAIL_SIZE // CELL_SIZE
    histograms = np.empty((len(films), cells, cells, EDGE_DIRECTIONS), dtype=np.float32)
    for index in range(EDGE_DIRECTIONS):
        alignment = np.cos(direction - 2 * np.pi * index / EDGE_DIRECTIONS).clip(0) ** 4
        votes = (strength * alignment).reshape(-1, cells, CELL_SIZE, cells, CELL_SIZE)
        histograms[..., index] = votes.sum(axis=(2, 4))
    shares: Floats = np.sqrt(histograms / (histograms.sum(axis=-1, keepdims=True) + 1))
    return shares.reshape(len(films), -1)


def _self_train(features: Floats, frontal: NDArray[np.bool_]) -> Floats:
    """Log-odds of frontal. The model is kept too stiff to learn its own mistakes by heart."""
    _check_both_views(frontal)
    components = PCA(COMPONENTS, svd_solver="covariance_eigh").fit_transform(features)
    for _ in range(MAX_ROUNDS):
        model = LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)
        log_odds: Floats = model.fit(components, frontal).decision_function(components)
        if np.array_equal(log_odds > 0, frontal):
            break
        frontal = log_odds > 0
        _check_both_views(frontal)
    return log_odds


def _check_both_views(frontal: NDArray[np.bool_]) -> None:
    needed = max(MIN_FILMS_PER_VIEW, int(np.ceil(MIN_SHARE_PER_VIEW * len(frontal))))
    count = int(frontal.sum())
    if min(count, len(frontal) - count) < needed:
        raise ViewsUnclearError(
            f"{count} of {len(frontal)} films look frontal, and it takes {needed} of each view"
        )


def _check_anatomy(frontal: Floats, lateral: Floats) -> None:
    """Any collection can be cut in two, so make sure that the halves are the two views."""
    if np.median(_midline_contrast(frontal)) < MIN_FRONTAL_CONTRAST:
        raise ViewsUnclearError("no group of films shows a clear mediastinum between two lungs")
    if np.median(_midline_contrast(lateral)) > MAX_LATERAL_CONTRAST:
        raise ViewsUnclearError("no group of films looks clearly lateral")
    turned = (np.rot90(lateral, turns, axes=(1, 2)) for turns in (1, -1))
    for restored in (-lateral, *turned):
        if np.median(_midline_contrast(restored)) > FIRST_GUESS_CONTRAST:
            raise ViewsUnclearError("many films look like frontal ones, sideways or in negative")
    for group in (frontal, lateral):
        typical = _standardize(group.mean(axis=0, keepdims=True))
        if np.median((group * typical).mean(axis=(1, 2))) < MIN_RESEMBLANCE:
            raise ViewsUnclearError("the films do not fall into two groups of like images")


def _weigh_pairs(log_odds: Floats, study_ids: NDArray[np.str_]) -> Floats:
    """Bayes' rule for studies of two films: the more frontal the other film, the less this one."""
    by_study = pd.Series(log_odds).groupby(study_ids)
    other = by_study.transform("sum").to_numpy() - log_odds
    prior = np.log(MIXED_PAIR_ODDS)
    evidence = np.logaddexp(other, prior) - np.logaddexp(other + prior, 0)
    return log_odds + np.where(by_study.transform("size") == 2, evidence, 0)
