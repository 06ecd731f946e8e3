"""A user's table of films, one row each: the way in for any collection."""

import os
import re
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_formats import read_numbered
from cxrgen.artifacts.table_header import Columns, NoHeaderError
from cxrgen.errors import CxrgenError
from cxrgen.images.views.view_names import OTHER, read_view
from cxrgen.sources.problems import Problems, Severity
from cxrgen.sources.schemas import SPLIT_NAMES
from cxrgen.sources.settings import MANIFEST_COLUMNS, ManifestLayout
from cxrgen.text.markup import clean_text, is_placeholder

COLUMNS = tuple(name for name in MANIFEST_COLUMNS if name != "labels")
_FOR_PREDICTING = ("study_id", "path", "view", "indication")
_TEXTS = ("report", "impression", "indication")
_CHARACTERS_SHOWN = 40  # A cell under the wrong heading could be a patient's report.
_HOW_TO_MAP = (
    "If it has another heading, name that in the source's `columns`, or with --column NAME=HEADING."
)


def read_manifest(
    path: Path, *, for_training: bool, layout: ManifestLayout | None = None
) -> pd.DataFrame:
    """As `inspect_manifest`, with absolute paths. An error lists every problem."""
    films, problems = inspect_manifest(path, for_training, layout or ManifestLayout())
    problems.stop_at_errors()
    return films.assign(path=[str(Path(film).absolute()) for film in films["path"]])


def inspect_manifest(
    path: Path, for_training: bool, layout: ManifestLayout
) -> tuple[pd.DataFrame, Problems]:
    """`COLUMNS` as text, by row number, with each film once. What is not given is empty.

    Patients, splits and reports are read only `for_training`, and repeated on a study's rows.
    Paths are relative where the manifest's own is, so that they hold when both are moved.
    No film is touched.
    """
    problems = Problems(path)
    given = _read_columns(path, for_training, layout, problems)
    films = given.reindex(columns=list(COLUMNS), fill_value="").astype(str)
    for name in COLUMNS:
        films[name] = films[name].str.strip()
    for name in ("patient_id", "view", "split", *_TEXTS):
        placeholders = list(filter(is_placeholder, films[name].unique()))
        films[name] = films[name].mask(films[name].isin(placeholders), "")
    for name in _TEXTS:
        films[name] = films[name].map(clean_text)

    _respell(films, problems)
    for name in ("study_id", "path"):
        text = f"{name} is empty. Fill it in, or remove the row."
        problems.add_for_rows(Severity.ERROR, text, films.index[films[name] == ""])
    films = films[films["study_id"] != ""].copy()
    for name in ("patient_id", "split", "report", "impression"):
        _check_one_each(films, "study_id", name, problems)
    for name in ("patient_id", "split", *_TEXTS):
        films[name] = _spread_over_study(films, name)
    if for_training and "patient_id" in given:
        text = "patient_id is empty. Fill it in on one of the study's rows."
        problems.add_for_rows(Severity.ERROR, text, films.index[films["patient_id"] == ""])
    _check_one_each(films, "patient_id", "split", problems)

    films = films[films["path"] != ""]
    films = films.assign(path=[_locate(path.parent, written) for written in films["path"]])
    return _merge_repeats(films, problems), problems


def _read_columns(
    path: Path, for_training: bool, layout: ManifestLayout, problems: Problems
) -> pd.DataFrame:
    def columns(*required: str) -> Columns:
        wanted = COLUMNS if for_training else _FOR_PREDICTING
        return Columns(required, wanted, MANIFEST_COLUMNS, mapped=layout.columns)

    try:
        table = read_numbered(path, columns("study_id", "path"), layout.encoding)
    except NoHeaderError as error:
        also = " A source needs patient_id / patient too." if for_training else ""
        raise CxrgenError(f"{error}{also} {_HOW_TO_MAP}") from error
    if table.cells.empty and not table.broken:
        raise CxrgenError(f"{path} lists no films. Add one row for each film.")
    for row in table.broken:
        problems.add(Severity.ERROR, row.fault, [row.number])
    if for_training and "patient_id" not in table.cells:
        problems.add(Severity.ERROR, f"There is no column 'patient_id' or 'patient'. {_HOW_TO_MAP}")
    return table.cells


def _respell(films: pd.DataFrame, problems: Problems) -> None:
    for name, read, choices in (
        ("view", read_view, "frontal (PA, AP), lateral (LL, RL) or other"),
        ("split", _read_split, "train, val or test"),
    ):
        meanings = {written: read(written) for written in films[name].unique()}
        unknown = films[name][films[name].map(meanings).isna()]
        for written, rows in unknown.groupby(unknown):
            shown = str(written)[:_CHARACTERS_SHOWN]
            text = f"unknown {name} {shown!r}. Write {choices}, or leave the cell empty."
            problems.add(Severity.ERROR, text, rows.index)
        films[name] = films[name].map({text: meaning or "" for text, meaning in meanings.items()})
    text = "the view is neither frontal nor lateral, so the film is set aside."
    problems.add_for_rows(Severity.NOTE, text, films.index[films["view"] == OTHER])


def _read_split(written: str) -> str | None:
    return written and SPLIT_NAMES.get(re.sub(r"[\s_-]", "", written).lower())


def _filled(films: pd.DataFrame, key: str, name: str) -> pd.DataFrame:
    return films.loc[(films[key] != "") & (films[name] != ""), [key, name]]


def _check_one_each(films: pd.DataFrame, key: str, name: str, problems: Problems) -> None:
    pairs = _filled(films, key, name)
    keys = pairs.drop_duplicates()[key]
    for owner, rows in pairs[pairs[key].isin(keys[keys.duplicated()])].groupby(key):
        # A report is a patient's data, and stays out of logs.
        which = "" if name in _TEXTS else f": {' and '.join(rows[name].unique())}"
        text = (
            f"study {owner} has more than one {name}{which}. Keep one, or give each study an id "
            "of its own."
            if key == "study_id"
            else f"patient {owner} is in more than one split{which}. Move all of a patient's "
            "studies to one split."
        )
        problems.add(Severity.ERROR, text, rows.index)


def _spread_over_study(films: pd.DataFrame, name: str) -> "pd.Series[str]":
    pairs = _filled(films, "study_id", name).drop_duplicates()
    values = pairs.drop_duplicates("study_id").set_index("study_id")[name]
    if name == "indication":  # Each film of a study may have been ordered for its own reason.
        several = pairs[pairs["study_id"].duplicated(keep=False)]
        values.update(several.groupby("study_id")[name].agg("; ".join))
    return films["study_id"].map(values).astype("string").fillna("").astype(str)


def _locate(folder: Path, written: str) -> str:
    """Backslashes are Windows' separators. `..` stays, as a folder before it may be a link."""
    return str(folder / os.path.expanduser(written.replace("\\", "/")))  # noqa: PTH111


def _merge_repeats(films: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    here = Path.cwd()
    places = films["path"].map(lambda film: os.path.normpath(os.path.join(here, film)))  # noqa: PTH118
    repeated = places.duplicated(keep=False)
    for _, rows in films[repeated].groupby(places[repeated]):
        film, studies = rows["path"].iloc[0], rows["study_id"].unique()
        views = [view for view in rows["view"].unique() if view]
        if len(studies) > 1 or len(views) > 1:
            how = (
                f"under study {' and '.join(studies)}"
                if len(studies) > 1
                else f"as {' and '.join(views)}"
            )
            text = f"the film {film} is listed more than once, {how}. Keep one row for each film."
            problems.add(Severity.ERROR, text, rows.index)
        else:
            films.loc[rows.index, "view"] = "".join(views)
            problems.add(
                Severity.NOTE, "an earlier row is repeated, and counts once.", rows.index[1:]
            )
    return films[~places.duplicated()]
