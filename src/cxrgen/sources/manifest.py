"""A user's table of films, one row each: the way in for any collection."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.user_tables import read_user_parquet, read_user_table
from cxrgen.errors import CxrgenError
from cxrgen.images.views.views_file import SYNONYMS
from cxrgen.sources.schemas import SPLIT_NAMES
from cxrgen.text.markup import clean_text, is_placeholder

COLUMNS = ("study_id", "patient_id", "path", "view", "split", "report")
ALIASES = {
    "study_id": ("study",),
    "patient_id": ("patient",),
    "path": ("image", "image_path", "file"),
    "report": ("findings",),
}
PARQUET_SUFFIXES = (".parquet", ".pq")


def read_manifest(path: Path, *, for_training: bool) -> pd.DataFrame:
    """`COLUMNS`, as text, in the file's order. What is not given is the empty string.

    `for_training` requires a patient for every study. Paths are absolute,
    and no film is touched. Each row carries its study's patient, split and report.
    """
    required = ["study_id", "path", *(["patient_id"] if for_training else ())]
    read = read_user_parquet if path.suffix.lower() in PARQUET_SUFFIXES else read_user_table
    given = read(path, required, optional=COLUMNS, aliases=ALIASES)
    if given.empty:
        raise CxrgenError(f"{path} lists no films. Add one row for each film.")
    films = given.reindex(columns=list(COLUMNS), fill_value="").astype(str)
    for name in COLUMNS:
        films[name] = films[name].str.strip()
    for name in ("patient_id", "view", "split", "report"):
        placeholders = list(filter(is_placeholder, films[name].unique()))
        films[name] = films[name].mask(films[name].isin(placeholders), "")
    films["report"] = films["report"].map(clean_text)

    _check_filled(path, films, "study_id")
    _check_filled(path, films, "path")
    films["view"] = _respell(path, films, "view", SYNONYMS, "frontal (PA, AP) or lateral (LL, RL)")
    films["split"] = _respell(path, films, "split", SPLIT_NAMES, "train, val or test")
    for name in ("patient_id", "split", "report"):
        films[name] = _spread_over_study(path, films, name)
    if for_training:
        _check_filled(path, films, "patient_id")
    _check_patients_stay_in_one_split(path, films)

    folder = path.absolute().parent
    films["path"] = [_locate(folder, written) for written in films["path"]]
    _check_films_are_distinct(path, films)
    return films


def _check_filled(path: Path, films: pd.DataFrame, name: str) -> None:
    empty = films[films[name] == ""]
    if len(empty):
        study, film = empty.iloc[0][["study_id", "path"]]
        row = f"study {study}" if study else film or f"film {empty.index[0] + 1}"
        raise CxrgenError(
            f"{path}: {name} is empty for {row} ({len(empty)} of {len(films)} rows). "
            "Fill it in, or remove the row."
        )


def _respell(
    path: Path, films: pd.DataFrame, name: str, spellings: Mapping[str, str], choices: str
) -> "pd.Series[str]":
    meanings = {"": ""}
    for study, written in films.drop_duplicates(name)[["study_id", name]].to_numpy():
        if meaning := spellings.get(re.sub(r"[\s_-]", "", written).lower()):
            meanings[written] = meaning
        elif written:
            raise CxrgenError(
                f"{path} gives study {study} the unknown {name} {written!r}. "
                f"Write {choices}, or leave the cell empty."
            )
    return films[name].map(meanings)


def _spread_over_study(path: Path, films: pd.DataFrame, name: str) -> "pd.Series[str]":
    values = _given_values(films, "study_id", name)
    if not values.index.is_unique:
        study = values.index[values.index.duplicated()][0]
        # A report is a patient's data, and stays out of logs.
        which = "" if name == "report" else f": {' and '.join(values[[study]])}"
        raise CxrgenError(
            f"{path} gives study {study} more than one {name}{which}. "
            "Keep one, or give each study an id of its own."
        )
    return films["study_id"].map(values).astype("string").fillna("").astype(str)


def _check_patients_stay_in_one_split(path: Path, films: pd.DataFrame) -> None:
    splits = _given_values(films, "patient_id", "split")
    if not splits.index.is_unique:
        patient = splits.index[splits.index.duplicated()][0]
        raise CxrgenError(
            f"{path} puts patient {patient} in more than one split: "
            f"{' and '.join(splits[[patient]])}. Move all of a patient's studies to one split."
        )


def _given_values(films: pd.DataFrame, key: str, name: str) -> "pd.Series[str]":
    """The distinct values of `name` that each `key` has."""
    pairs = films[[key, name]]
    return pairs[(pairs != "").all(axis=1)].drop_duplicates().set_index(key)[name]


def _locate(folder: Path, written: str) -> str:
    """Backslashes are Windows' separators. `..` stays, as a folder before it may be a link."""
    return str(folder / os.path.expanduser(written.replace("\\", "/")))  # noqa: PTH111


def _check_films_are_distinct(path: Path, films: pd.DataFrame) -> None:
    places = films["path"].map(os.path.normpath)
    if len(repeated := places[places.duplicated()]):
        studies = films.loc[places == repeated.iloc[0], "study_id"].unique()
        raise CxrgenError(
            f"{path} lists the film {repeated.iloc[0]} more than once, under study "
            f"{' and '.join(studies[:2])}. Keep one row for each film."
        )
