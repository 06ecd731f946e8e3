"""Which films are frontal and which lateral: from a views file if given, else from the pixels."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from cxrgen.data.image_names import image_key
from cxrgen.data.pixel_views import (
    THUMBNAIL_SIZE,
    ViewsUnclearError,
    frontal_probabilities,
    is_confident,
)
from cxrgen.data.radiographs import UnreadableRadiographError, read_radiograph
from cxrgen.data.schemas import FRONTAL, LATERAL, SET_ASIDE, VIEWS
from cxrgen.data.views_file import COLUMNS, read_views_file
from cxrgen.errors import CxrgenError


@dataclass(frozen=True)
class DecidedViews:
    views: pd.DataFrame
    set_aside: pd.DataFrame


def decide_views(films: pd.DataFrame, views_file: Path | None, threads: int) -> DecidedViews:
    """Each of `films` ends up in one of the two tables, in the order given.

    Films are decoded with a views file too, so that selection never counts on a broken one.
    """
    films = films.reset_index(drop=True).assign(view="", reason="")
    if views_file is not None:
        _look_up(films, views_file)
    thumbnails = _read_thumbnails(films, threads)
    if views_file is None:
        _classify(films, thumbnails)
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


def _read_thumbnails(films: pd.DataFrame, threads: int) -> NDArray[np.uint8]:
    """One per row of `films`. An unreadable or blank film gets its reason."""
    thumbnails = np.zeros((len(films), THUMBNAIL_SIZE, THUMBNAIL_SIZE), dtype=np.uint8)

    def read(row: int, path: str) -> str:
        try:
            thumbnails[row] = read_radiograph(Path(path), THUMBNAIL_SIZE)
        except UnreadableRadiographError as error:
            return f"unreadable image: {error.cause}"
        return "" if np.ptp(thumbnails[row]) else "blank image"

    wanted = films["reason"] == ""
    with ThreadPoolExecutor(threads) as pool:
        reasons = list(pool.map(read, films.index[wanted], films.loc[wanted, "path"]))
    films.loc[wanted, "reason"] = reasons
    return thumbnails


def _classify(films: pd.DataFrame, thumbnails: NDArray[np.uint8]) -> None:
    readable = (films["reason"] == "").to_numpy()
    study_ids = films.loc[readable, "study_id"].to_numpy(dtype=str)
    try:
        # One thread, so that rounding, and with it a close call, does not depend on `--cores`.
        with threadpool_limits(1):
            probabilities = frontal_probabilities(thumbnails[readable], study_ids)
    except ViewsUnclearError as error:
        raise CxrgenError(_refusal(films, str(error))) from error
    films.loc[readable, "view"] = np.where(probabilities > 0.5, FRONTAL, LATERAL)
    films.loc[readable, "reason"] = np.where(is_confident(probabilities), "", "view is unclear")


def _refusal(films: pd.DataFrame, cause: str) -> str:
    where = f" in {Path(films['path'].iloc[0]).parent}" if len(films) else ""
    bad = films[films["reason"] != ""]
    if len(bad):
        cause += f" ({len(bad)} left out, such as {bad['path'].iloc[0]}: {bad['reason'].iloc[0]})"
    return (
        f"The pixels do not tell frontal from lateral films{where}: {cause}. Give a views file, "
        f"a CSV with the columns {' and '.join(COLUMNS)}, in the setting `sources.NAME.views`."
    )
