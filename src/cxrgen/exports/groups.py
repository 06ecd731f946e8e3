"""The group of each study, by a column of a user's table, such as its site or the patient's sex."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.exports.headings import PATIENT_IDS, spelled
from cxrgen.exports.ids import StudyFinder
from cxrgen.exports.rows import Rows, read_rows
from cxrgen.labels.observations import NORMAL

BLANK = "(blank)"
MOST_GROUPS = 50
_LONGEST_VALUE = 60


def groups_of(
    rows: Rows, study_of_row: Sequence[object], studies: Sequence[object], columns: Sequence[str]
) -> dict[str, list[str]]:
    """By column, a value for each of `studies`. NORMAL is left out, unless the table has it."""
    groups = {}
    for column in columns:
        if found := spelled([column], rows.table.columns):
            _check_is_not_personal(rows, found[0])
            groups[column] = _values(rows, found[0], study_of_row, studies)
        elif column.lower() != NORMAL:
            known = ", ".join(name for name in rows.table.columns if name != rows.text_column)
            raise CxrgenError(
                f"{rows.path} has no column {column!r} to group by. Choose {NORMAL}, which sets "
                f"normal references against abnormal ones, or one of: {known}."
            )
    return groups


def read_groups(
    path: Path, encoding: str, studies: pd.DataFrame, columns: Sequence[str]
) -> pd.DataFrame:
    """As `groups_of`, for a cohort's studies and a table that names them. Its index is their id."""
    rows = read_rows(path, encoding, None, *columns)
    if not (match := StudyFinder.of(studies).match(rows)):
        raise CxrgenError(f"{path} names none of the cohort's studies. Add a column study_id.")
    ids = list(studies["study_id"])
    return pd.DataFrame(groups_of(rows, match.studies, ids, columns), index=ids)


def check_columns(path: Path, encoding: str, columns: Sequence[str]) -> None:
    """Refuse now what `read_groups` would refuse only after the training."""
    rows = read_rows(path, encoding, None, *columns)
    numbers = range(len(rows.table))
    groups_of(rows, numbers, numbers, columns)


def _check_is_not_personal(rows: Rows, name: str) -> None:
    if name in (*rows.id_columns, *spelled(PATIENT_IDS, rows.table.columns), rows.text_column):
        raise CxrgenError(
            f"{name!r} in {rows.path} holds ids or reports, which the tables must not show. Group "
            "by another column."
        )


def _values(
    rows: Rows, name: str, study_of_row: Sequence[object], studies: Sequence[object]
) -> list[str]:
    """Values that differ only in case or spacing are one. A study's rows may hold several."""
    cells = [" ".join(cell.split()) for cell in rows.column(name)]
    counts = Counter(cells)
    spelling = {cell.casefold(): cell for cell, _ in reversed(counts.most_common())}
    of_study = defaultdict(set)
    for study, cell in zip(study_of_row, cells, strict=True):
        if cell:
            of_study[study].add(spelling[cell.casefold()])
    values = [" + ".join(sorted(of_study[study])) or BLANK for study in studies]
    if (count := len(set(values))) > MOST_GROUPS or max(map(len, values)) > _LONGEST_VALUE:
        raise CxrgenError(
            f"{name!r} in {rows.path} has {count} values, of up to {max(map(len, values))} "
            f"characters. The limits are {MOST_GROUPS} and {_LONGEST_VALUE}: add a column of "
            "bands, such as ages by decade."
        )
    return values
