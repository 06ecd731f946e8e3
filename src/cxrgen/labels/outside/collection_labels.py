"""The labels of a collection without reports: a column of names, or a column for each name."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_formats import read_numbered
from cxrgen.artifacts.table_header import Columns
from cxrgen.artifacts.text_files import UTF8
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, OBSERVATIONS, POSITIVE, UNCERTAIN
from cxrgen.labels.outside.imported_labels import (
    LabelTable,
    find_rows,
    has_values,
    labels_at,
    read_values,
)
from cxrgen.text.markup import clean_text, is_placeholder

# Each name's observation. None is for a name that says nothing about the film.
LabelNames = Mapping[str, str | None]

KNOWN_NAMES: LabelNames = {
    **{name: name for name in OBSERVATIONS},
    "Normal": NO_FINDING,
    "Airspace Opacity": "Lung Opacity",  # CheXpert's, before 2019.
    # ChestX-ray14's. Its Emphysema, Fibrosis and Hernia are none of the 14.
    "Effusion": "Pleural Effusion",
    "Infiltration": "Lung Opacity",
    "Mass": "Lung Lesion",
    "Nodule": "Lung Lesion",
    "Pleural Thickening": "Pleural Other",
}
_ALIASES = {"study_id": ("study",), "labels": ("label", "Finding Labels")}
_ABNORMAL = [name for name in OBSERVATIONS if name not in (NO_FINDING, "Support Devices")]
_NAMES_SHOWN, _CHARACTERS_SHOWN = 20, 40


def has_reports(studies: pd.DataFrame) -> bool:
    """Whether any study has a report. A collection without reports has labels instead."""
    return bool((studies.filter(["findings", "impression"]) != "").any(axis=None))


def lacks_report(studies: pd.DataFrame) -> "pd.Series[bool]":
    return (studies.filter(["findings", "impression"]) == "").all(axis=1)


def labels_without_reports(
    path: Path,
    ids: Collection[str],
    source_names: LabelNames,
    encoding: str,
    headings: Mapping[str, str | None],
) -> tuple[pd.DataFrame, list[str]]:
    """The labels that a manifest of reports gives to `ids`, its studies without one, and notes.

    Only their rows are read, so what the others have does not count as labelled for these.
    """
    table, names, columns = _read_cells(path, source_names, encoding, headings)
    table = table[table["study_id"].isin(ids)]
    # Beside reports, a column with no label in it means something else.
    columns = {column: name for column, name in columns.items() if has_values(table[column])}
    cells = set(table.get("labels", ()))
    has_names = any(names.get(_fold(name)) for cell in cells for name in _split(cell, names))
    if not (columns or has_names):
        return pd.DataFrame(columns=["study_id"]), []
    table = table[["study_id", *["labels"] * has_names, *columns]]
    labels, notes = _labels_in(path, table, names, columns, source_names)
    studies = pd.DataFrame({"study_id": labels.ids}).drop_duplicates()
    return _of_studies(path, labels, studies), notes


def read_collection_labels(
    path: Path,
    studies: pd.DataFrame,
    source_names: LabelNames,
    encoding: str = UTF8,
    headings: Mapping[str, str | None] | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """A row per study, and notes for its tables.

    An observation that the collection does not label is blank, and so is a study without labels.
    """
    table, names, columns = _read_cells(path, source_names, encoding, headings or {})
    labels, notes = _labels_in(path, table, names, columns, source_names)
    return _of_studies(path, labels, studies), notes


def _of_studies(path: Path, table: LabelTable, studies: pd.DataFrame) -> pd.DataFrame:
    found = labels_at(table.labels.reset_index(drop=True), find_rows(path, table, studies, ()))
    return found.assign(study_id=studies["study_id"].to_numpy())


def _labels_in(
    path: Path,
    table: pd.DataFrame,
    names: LabelNames,
    columns: Mapping[str, str],
    source_names: LabelNames,
) -> tuple[LabelTable, list[str]]:
    unknown: Counter[str] = Counter()
    if "labels" in table and (table["labels"] != "").any():
        if columns:
            raise CxrgenError(
                f"{path} has a column 'labels' and a column for {next(iter(columns.values()))}. "
                "Keep one of the two forms."
            )
        labels, unknown = _from_names(path, table, names, source_names)
    elif columns:
        labels = _from_columns(path, table, columns)
    else:
        raise CxrgenError(
            f"{path} has no reports and no labels. Fill in a column 'report', a column 'labels', "
            "or a column for each observation."
        )
    if NO_FINDING in labels:
        abnormal = labels.filter(_ABNORMAL).isin([POSITIVE, UNCERTAIN]).any(axis=1)
        labels.loc[abnormal, NO_FINDING] = NEGATIVE

    ids = table["study_id"][labels.index].tolist()
    whole = labels.reindex(columns=list(OBSERVATIONS)).astype("Int8")
    return LabelTable(whole, ids, None), _notes(labels, unknown)


def _read_cells(
    path: Path, source_names: LabelNames, encoding: str, headings: Mapping[str, str | None]
) -> tuple[pd.DataFrame, LabelNames, dict[str, str]]:
    """The columns that hold labels, the known names, and the observation of each named column."""
    names = {_fold(name): meaning for name, meaning in {**KNOWN_NAMES, **source_names}.items()}
    wanted = Columns(["study_id"], ["labels", *names], _ALIASES, mapped=headings)
    table = read_numbered(path, wanted, encoding).whole(path)
    columns = {column: name for column in table.columns if (name := names.get(_fold(column)))}
    table = table[["study_id", *(column for column in ("labels", *columns) if column in table)]]
    return _filled_rows(table), names, columns


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _filled_rows(table: pd.DataFrame) -> pd.DataFrame:
    """A study's labels may stand on one of its films' rows, so its empty rows are dropped."""
    cells = table.drop(columns="study_id")
    empty = [cell for cell in set(cells.to_numpy().ravel()) if is_placeholder(cell)]
    cells, ids = cells.mask(cells.isin(empty), ""), table["study_id"].str.strip()
    filled = (cells != "").any(axis=1)
    return cells.assign(study_id=ids)[filled | ~ids.isin(ids[filled])]


def _from_names(
    path: Path, table: pd.DataFrame, names: LabelNames, source_names: LabelNames
) -> tuple[pd.DataFrame, Counter[str]]:
    """The rows that have labels, and how many studies have each unknown name."""
    written = {cell: _split(cell, names) for cell in table["labels"].unique()}
    spellings: dict[str, str] = {}
    strangers = {
        (study, spellings.setdefault(_fold(name), name))
        for study, cell in table[["study_id", "labels"]].to_numpy()
        for name in written[cell]
        if _fold(name) not in names
    }
    unknown = Counter(name for _, name in strangers)
    meant = {cell: {names.get(_fold(name)) for name in listed} for cell, listed in written.items()}
    used = set().union(*meant.values()) - {None}
    if not used:
        raise CxrgenError(
            f"{path}: no name under 'labels' is an observation. Split names by | or ;, and map "
            "them in the source's label_names."
        )
    labelled = [name for name in OBSERVATIONS if name in used or name in source_names.values()]
    for cell, listed in written.items():
        if any(_fold(name) not in names for name in listed):
            meant[cell].discard(NO_FINDING)
    # Where normal studies are named so, an empty cell is a study that nobody labelled.
    cells = table["labels"][(table["labels"] != "") | (NO_FINDING not in labelled)]
    rows = [[name in meant[cell] for name in labelled] for cell in cells]
    return pd.DataFrame(rows, cells.index, labelled).astype("Int8"), unknown


def _split(cell: str, names: LabelNames) -> list[str]:
    """The names in a cell. It may be a Python list, and a known name may hold a comma."""
    pieces: list[str] = []
    for part in re.split("[|;]", clean_text(cell)):
        pieces += [part] if _fold(part) in names else re.split("[,\n]", part)
    return [name for piece in pieces if _fold(name := piece.strip(" \t\n[]'\""))]


def _from_columns(path: Path, table: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """Where several columns mean one observation, positive beats uncertain, then negative."""
    labels = pd.DataFrame(NEGATIVE, table.index, list(dict.fromkeys(columns.values())))
    values = {column: read_values(path, table, column) for column in columns}
    for value in (UNCERTAIN, POSITIVE):
        for column, name in columns.items():
            labels.loc[values[column].isin([value]), name] = value
    return labels


def _notes(labels: pd.DataFrame, unknown: Counter[str]) -> list[str]:
    notes = []
    if unlabelled := [name for name in OBSERVATIONS if name not in labels]:
        notes.append(f"It does not label {', '.join(unlabelled)}.")
    if unknown:
        commonest = sorted(unknown.items(), key=lambda item: (-item[1], item[0]))[:_NAMES_SHOWN]
        listed = [f"{name[:_CHARACTERS_SHOWN]} ({count})" for name, count in commonest]
        listed += [f"{len(unknown) - len(listed)} more"] * (len(unknown) > len(listed))
        notes.append(
            f"Labels that are none of the 14, with their studies: {', '.join(listed)}. "
            f"These studies are not {NO_FINDING}. The source's label_names can map such a label."
        )
    return notes
