"""Reads another labeler's table, and gives each study its row: by id or text, never by place."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_formats import read_table
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import NEGATIVE, OBSERVATIONS, POSITIVE, UNCERTAIN
from cxrgen.labels.sections import join_sections
from cxrgen.labels.study_ids import StudyIds

logger = logging.getLogger(__name__)

# Stock phrases match by chance, and would leave a cohort of normal studies. So nearly all of the
# file's texts, or nearly all of the source's, must be found in the other.
MIN_TEXT_OVERLAP = 0.9
ID_COLUMNS = ("study_id", "uid")
# As the CheXpert labeler, CheXbert and `cxrgen label` name it.
TEXT_COLUMNS = ("Reports", "Report Impression", "report")

_OPACITY, _OPACITY_BEFORE_2019 = "Lung Opacity", "Airspace Opacity"
_VALUES: dict[str, int | None] = {
    **dict.fromkeys(("", "na", "nan")),
    **dict.fromkeys(("true", "yes"), POSITIVE),
    **dict.fromkeys(("false", "no"), NEGATIVE),
    **{
        f"{value}{decimals}": value
        for value in (POSITIVE, NEGATIVE, UNCERTAIN)
        for decimals in ("", ".0", ",0", ".00", ",00")
    },
}


@dataclass(frozen=True)
class LabelTable:
    labels: pd.DataFrame
    ids: list[str] | None
    texts: list[str] | None


def read_label_table(path: Path) -> LabelTable:
    """Columns are found by name, since CheXpert, CheXbert and MIMIC-CXR order them differently."""
    table = read_table(
        path,
        [name for name in OBSERVATIONS if name != _OPACITY],
        optional=(_OPACITY, _OPACITY_BEFORE_2019, *ID_COLUMNS, *TEXT_COLUMNS),
    )
    if _OPACITY not in table:
        table = table.rename(columns={_OPACITY_BEFORE_2019: _OPACITY})
    if _OPACITY not in table:
        raise CxrgenError(f"{path} has no column '{_OPACITY}'. It needs all 14 observations.")
    labels = pd.DataFrame({name: read_values(path, table, name) for name in OBSERVATIONS})
    return LabelTable(labels, _first_of(table, ID_COLUMNS), _first_of(table, TEXT_COLUMNS))


def _first_of(table: pd.DataFrame, names: tuple[str, ...]) -> list[str] | None:
    return next((table[name].tolist() for name in names if name in table), None)


def has_values(cells: "pd.Series[str]") -> bool:
    """Whether any cell says positive, negative or uncertain."""
    return bool(cells.str.strip().str.lower().map(_VALUES).notna().any())


def read_values(path: Path, table: pd.DataFrame, name: str) -> "pd.Series[int]":
    cells = table[name].str.strip().str.lower()
    unknown = table[name][~cells.isin(list(_VALUES))]
    if len(unknown):
        raise CxrgenError(
            f"{path}, row {unknown.index[0] + 1} below the header: '{name}' is "
            f"{unknown.iloc[0][:20]!r}. Write 1 (positive), 0 (negative), -1 (uncertain) or "
            "nothing (not mentioned)."
        )
    return cells.map(_VALUES).astype("Int8")


def labels_at(labels: pd.DataFrame, rows: list[int | None]) -> pd.DataFrame:
    """The given rows of `labels`. None gives a row in which nothing is mentioned."""
    return labels.reindex([-1 if row is None else row for row in rows]).reset_index(drop=True)


def comparable(text: str) -> str:
    """The text without what other labelers ignore: letter case and kinds of white space."""
    return " ".join(text.casefold().split())


def import_labels(path: Path, studies: pd.DataFrame, sections: Sequence[str]) -> pd.DataFrame:
    """A row per study. One that the file lacks is blank: `studies_with_a_row` tells which."""
    table = read_label_table(path)
    rows = find_rows(path, table, studies, sections)
    missing = rows.count(None)
    logger.info("%s has labels for %d of %d studies.", path, len(rows) - missing, len(rows))
    if missing:
        logger.warning("Warning: %d studies have no labels, and will not be selected.", missing)
    return labels_at(table.labels, rows)


def studies_with_a_row(path: Path, studies: pd.DataFrame, sections: Sequence[str]) -> set[str]:
    """The studies that the file covers. A blank row counts: the labeler found no mention."""
    rows = find_rows(path, read_label_table(path), studies, sections)
    return {study for study, row in zip(studies["study_id"], rows, strict=True) if row is not None}


def find_rows(
    path: Path, table: LabelTable, studies: pd.DataFrame, sections: Sequence[str]
) -> list[int | None]:
    """Each study's row of the table, or None."""
    if table.labels.empty:
        raise CxrgenError(f"{path} has a header and no rows. Check that it was written in full.")
    if table.ids is not None:
        return _rows_by_id(path, table, table.ids, studies)
    if table.texts is not None:
        return _rows_by_text(path, table, table.texts, studies, sections)
    raise CxrgenError(
        f"{path} does not say which study a row belongs to. Add a column `study_id`, or keep "
        "the labeler's column `Reports`."
    )


def _rows_by_id(
    path: Path, table: LabelTable, written: list[str], studies: pd.DataFrame
) -> list[int | None]:
    known = StudyIds(studies["study_id"])
    owners = [known.find(study_id) for study_id in written]
    if not any(owners):
        raise CxrgenError(
            f"{path} names none of the source's studies: its ids look like {written[0][:20]!r}, "
            f"and the source's like {known.example!r}. Check that the file is of this collection."
        )
    if table.texts is not None:
        _refuse_shifted_ids(path, owners, table.texts, studies)
    row_of = _index_rows(path, table, owners, "study")
    return [row_of.get(study_id) for study_id in studies["study_id"]]


def _refuse_shifted_ids(
    path: Path, owners: list[str | None], texts: list[str], studies: pd.DataFrame
) -> None:
    """Row numbers look like IU's study numbers. The text beside them tells the two apart."""
    reports = {
        study_id: {comparable(text) for text in (findings, impression, f"{findings} {impression}")}
        for study_id, findings, impression in studies[
            ["study_id", "findings", "impression"]
        ].itertuples(index=False)
    }
    any_study = set().union(*reports.values()) - {""}
    is_right = [
        text in reports[owner]
        for owner, text in zip(owners, map(comparable, texts), strict=True)
        if owner and text in any_study
    ]
    if is_right.count(False) > is_right.count(True):
        raise CxrgenError(
            f"{path}: in {is_right.count(False)} rows the text is not that of the study which the "
            "id names, but another's. Correct the ids, or remove their column to match by text."
        )


def _rows_by_text(
    path: Path,
    table: LabelTable,
    written: list[str],
    studies: pd.DataFrame,
    sections: Sequence[str],
) -> list[int | None]:
    as_written = studies[list(sections)].itertuples(index=False)
    # A user may have joined the sections with or without the full stops that cxrgen adds.
    spellings = [
        (comparable(" ".join(parts)), comparable(joined))
        for parts, joined in zip(as_written, join_sections(studies, sections), strict=True)
    ]
    wanted = {text for pair in spellings for text in pair} - {""}
    texts = [comparable(text) for text in written]
    row_of = _index_rows(path, table, [text if text in wanted else None for text in texts], "text")
    distinct = {plain for plain, _ in spellings} - {""}
    if len(row_of) < max(1, MIN_TEXT_OVERLAP * min(len(distinct), len(set(texts) - {""}))):
        raise CxrgenError(
            f"{path} has no id column, and only {len(row_of)} of its texts are the "
            f"{' plus '.join(sections)} of a study. Set the source's observations.sections to "
            "what was labelled, or add a column `study_id`."
        )
    return [row_of.get(plain, row_of.get(joined)) for plain, joined in spellings]


def _index_rows(
    path: Path, table: LabelTable, keys: Sequence[str | None], kind: str
) -> dict[str, int]:
    """The first row of each key. Repeats, as in a table with a row per film, must agree."""
    fingerprints = pd.util.hash_pandas_object(table.labels, index=False).tolist()
    row_of: dict[str, int] = {}
    for row, key in enumerate(keys):
        if key is not None and fingerprints[row_of.setdefault(key, row)] != fingerprints[row]:
            first, second = table.labels.index[[row_of[key], row]] + 1
            raise CxrgenError(
                f"{path}, rows {first} and {second} below the header: the same {kind} "
                "has different labels. Remove one of the rows."
            )
    return row_of
