"""A user's table of which film shows which view."""

import re
from pathlib import Path

from cxrgen.artifacts.table_formats import read_table
from cxrgen.errors import CxrgenError
from cxrgen.images.image_names import image_key
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.views.view_names import OTHER, read_view

# The columns of the Kaggle edition's indiana_projections.csv.
COLUMNS = ("filename", "projection")

SYNONYMS = {
    **dict.fromkeys(("frontal", "pa", "ap", "posteroanterior", "anteroposterior"), FRONTAL),
    **dict.fromkeys(("lateral", "lat", "ll", "rl", "leftlateral", "rightlateral"), LATERAL),
}


def view_named(written: str) -> str | None:
    return SYNONYMS.get(re.sub(r"[\s_-]", "", written).lower())


def read_views_file(path: Path) -> dict[str, str]:
    """The view of each listed film, by `image_key`. A row without a view lists nothing."""
    views: dict[str, str] = {}
    table = read_table(path, COLUMNS)
    for name, written in table[list(COLUMNS)].itertuples(index=False):
        if (view := read_view(written)) in ("", OTHER):
            continue
        if not name.strip():
            raise CxrgenError(
                f"{path} has a row with the view {written!r} and no filename. "
                "Fill it in, or remove the row."
            )
        if view is None:
            raise CxrgenError(
                f"{path} gives {name} the unknown view {written!r}. Write frontal (or PA, AP) or "
                "lateral (or LL, RL), or leave the cell empty to set the film aside."
            )
        if views.setdefault(image_key(name), view) != view:
            raise CxrgenError(f"{path} lists {name} as both frontal and lateral. Remove one row.")
    return views
