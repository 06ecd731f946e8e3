"""Which films are frontal and which lateral: as a views file or the source says, else by pixels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import BAD_FILMS, Limit, of_kinds
from cxrgen.images.film_check import films_of_study, read_thumbnails
from cxrgen.images.image_names import image_key
from cxrgen.images.schemas import FRONTAL, LATERAL, SET_ASIDE, VIEWS
from cxrgen.images.screening.verdict import FilmVerdict
from cxrgen.images.views.pixel_views import (
    THUMBNAIL_SIZE,
    ViewsUnclearError,
    frontal_probabilities,
    is_confident,
)
from cxrgen.images.views.views_file import COLUMNS, read_views_file

# The pixel method needs many films of each view, which a few empty cells do not give it.
EXAMPLE_STUDIES = 100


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
    """An upright thumbnail of each film that this marks `decoded`. A broken one gets its reason."""
    studies = {view: films["study_id"][films["view"] == view] for view in ("", FRONTAL, LATERAL)}
    examples = studies[FRONTAL][studies[FRONTAL].isin(studies[LATERAL])].unique()[:EXAMPLE_STUDIES]
    films["decoded"] = wanted = films["study_id"].isin({*studies[""], *examples})
    paths = films.loc[wanted, "path"].tolist()
    verdicts: dict[Path, FilmVerdict] = {}
    read = read_thumbnails(paths, THUMBNAIL_SIZE, threads, films_of_study(films), verdicts)
    thumbnails, reasons = zip(*read, strict=True)
    films.loc[wanted, "reason"] = list(reasons)
    corrections = (verdicts.get(Path(path), FilmVerdict()).correction for path in paths)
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
