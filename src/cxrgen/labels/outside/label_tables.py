"""Tables of the 14 observations that another labeler wrote."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_formats import read_table
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import NEGATIVE, OBSERVATIONS, POSITIVE, UNCERTAIN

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
    """Columns are taken by name, since CheXpert, CheXbert and MIMIC-CXR each have their order."""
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
    """Without what the outside labelers ignore: letter case and the kind of white space."""
    return " ".join(text.casefold().split())
