"""A film's view as hospitals write it, and a user's table of such views."""

import re
from pathlib import Path

from cxrgen.artifacts.table_formats import read_table
from cxrgen.errors import CxrgenError
from cxrgen.images.image_names import image_key
from cxrgen.images.schemas import FRONTAL, LATERAL

OTHER = "other"
OTHER_VIEW = "neither frontal nor lateral"  # Why such a film is set aside.
COLUMNS = ("filename", "projection")  # A views file's, as in Kaggle's indiana_projections.csv.

_WORDS = {
    OTHER: "oblique obliques obl lao rao lpo rpo decubitus decub lld rld lordotic apical axial "
    "swimmer swimmers xtable crosstable other",
    FRONTAL: "frontal front pa ap posteroanterior anteroposterior posterioranterior "
    "anteriorposterior",
    LATERAL: "lateral lat ll rl llat rlat leftlateral rightlateral",
    "portable": "portable port mobile bedside",
    "": "chest thorax cxr xr dx cr xray film view views projection position single one two "
    "upright erect semi semierect semiupright supine sitting seated standing recumbent anterior "
    "posterior inspiration inspiratory insp expiration expiratory exp left right lt rt l r and "
    "grid unknown",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
# Words that are also written in two parts, or with full stops.
_COMPOUND = re.compile(
    r"\b(?:(?:postero|posterior)\W+anterior|(?:antero|anterior)\W+posterior|x\W+ray"
    r"|(?:x|cross)\W+table|p[./-]a|a[./-]p)\b|(?<=swimmer)'s"
)


def read_view(written: str) -> str | None:
    """FRONTAL, LATERAL or OTHER. Empty if it does not say which, and None if it is unknown."""
    text = _COMPOUND.sub(lambda m: re.sub(r"\W", "", m[0]), written.lower().replace("_", " "))
    # Numbers, as in "2 views", say nothing. Alone they are a code that only the hospital knows.
    words = re.findall(r"[^\W\d]+", text)
    meanings = {_MEANINGS.get(word) for word in words}
    if None in meanings or (text.strip() and not words):
        return None
    if OTHER in meanings:
        return OTHER
    if {FRONTAL, LATERAL} <= meanings:  # That names the examination, not this film.
        return ""
    return LATERAL if LATERAL in meanings else FRONTAL if meanings - {""} else ""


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
