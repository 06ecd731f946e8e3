"""The rows of a file of reports: each one's text, and the columns that may say whose it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from pydantic import model_validator

from cxrgen.artifacts.text_files import UTF8, Encoding
from cxrgen.errors import CxrgenError
from cxrgen.exports.cells import as_cell, filled
from cxrgen.exports.columns import GENERATED, TextColumns, are_copies, option
from cxrgen.exports.forms import InMemory, Source, read_export
from cxrgen.exports.headings import BARE, IDS, spelled
from cxrgen.labels.sections import check_lengths
from cxrgen.settings_base import Settings, UserPath
from cxrgen.sources.schemas import SPLIT_NAMES

_FRACTION = re.compile(r"-?\d\.(?!0$)\d+(?:e-?\d+)?")  # A score or a feature, and never an id.


class ExportSettings(Settings):
    """How a file of reports is read."""

    id_column: str | None = None  # Without these two, the usual names are looked for.
    report_column: str | None = None
    order: UserPath | None = None  # A file that lists the ids of the reports, in their order.
    repeats: Literal["refuse", "first"] = "refuse"  # For an id with reports that differ.
    encoding: Encoding = UTF8

    @model_validator(mode="after")
    def _has_one_source_of_ids(self) -> Self:
        if self.id_column and self.order:
            raise ValueError("id_column and order both say whose the reports are. Keep one")
        return self


@dataclass(frozen=True)
class Rows:
    """A row for each report of a file, in its order."""

    path: Path
    table: pd.DataFrame  # Under the file's headings.
    texts: list[str]
    id_columns: list[str]  # Those with a usual name for ids, or the one that the user named.
    ids_named: bool = False  # The user named the ids' column, so it is not doubted.
    text_column: str = BARE
    text_named: bool = False
    doubts: Sequence[str] = ()  # Columns that could be the output, unless they are the references.
    order: Path | None = None  # The file whose ids these rows took, by their order.

    @cached_property
    def text_columns(self) -> TextColumns:
        return TextColumns(self.path, self.table)

    def column(self, *names: str) -> list[str]:
        """The cells of the first of these columns that the file has, or else empty ones."""
        exact = [name for name in names[:1] if name in self.table]
        found = exact or spelled(names, self.table.columns)
        return list(map(as_cell, self.table[found[0]])) if found else [""] * len(self.table)

    @cached_property
    def other_columns(self) -> list[str]:
        """The columns that could hold ids under an unusual heading."""
        taken = {*self.id_columns, self.text_column, *self.text_columns.prose}
        others = (name for name in self.table.columns if name not in taken)
        return [
            name for name in others if not all(map(_FRACTION.fullmatch, filled(self.table[name])))
        ]

    def with_texts(self, name: str, is_named: bool = False) -> "Rows":
        """These rows, with the reports of that column as their texts."""
        for place, cell in self.table[name].items():
            if not isinstance(cell, str) and as_cell(cell):
                raise CxrgenError(
                    f"{self.path}, {place}: the report is not one piece of text. Save each report "
                    "as one string."
                )
        texts = self.text_columns.reports(name)
        check_lengths(texts, self.place)
        return replace(self, texts=texts, text_column=name, text_named=is_named)

    def take(self, indices: Sequence[int]) -> "Rows":
        texts = [self.texts[index] for index in indices]
        return replace(self, table=self.table.iloc[list(indices)], texts=texts)

    def splits(self) -> list[str]:
        return [SPLIT_NAMES.get(name.lower(), name) for name in self.column("split")]

    def place(self, index: int) -> str:
        return f"{self.path}, {self.table.index[index]}"

    def without_end_blanks(self, count: int) -> "Rows":
        """Blank lines at the end are empty reports only as far as `count` reports are due."""
        is_padding = not any(self.texts[count:])
        return self.take(range(count)) if is_padding and count < len(self.texts) else self

    def check_is_output(self, references: Sequence[str | None], id_column: str = "") -> None:
        """Refuse a column that was found by its name if the rows' references speak against it."""
        if self.text_named:
            return
        columns, name = self.text_columns, self.text_column
        others, why = list(self.doubts), ""
        if are_copies(self.texts, references) or are_copies(references, self.texts):
            others, why = columns.rivals_of_copy(name), f", as {name!r} repeats the references"
        others = [other for other in others if other not in (id_column, *self.id_columns)]
        if others := [n for n in others if not are_copies(columns.reports(n), references)]:
            raise columns.ambiguous(GENERATED, [name, *others], why)


def read_rows(
    source: Source, encoding: str, id_column: str | None = None, *text_columns: str | None
) -> Rows:
    """The rows, with no column of texts chosen yet. The arguments are the user's headings."""
    path = source.path if isinstance(source, InMemory) else source
    table = read_export(source, [id_column, *text_columns], encoding)
    if not len(table):
        raise CxrgenError(f"{path} has no rows. Add a row for each study.")
    ids = spelled([id_column] if id_column else IDS, table.columns)
    if id_column and not ids:
        raise CxrgenError(f"{path} has no column {id_column!r}. Correct {option('id_column')}.")
    ids = [name for name in ids if id_column or filled(table[name])]
    return Rows(path, table, [""] * len(table), ids, ids_named=bool(id_column))


def read_output(
    source: Source, settings: ExportSettings, reference_column: str | None = None
) -> Rows:
    """The rows with their generated reports, which are not those of `reference_column`."""
    id_column, report_column = settings.id_column, settings.report_column
    rows = read_rows(source, settings.encoding, id_column, report_column, reference_column)
    taken = spelled(filter(None, [id_column, reference_column]), rows.table.columns)
    name, doubts = TextColumns(rows.path, rows.table.drop(columns=taken)).output(report_column)
    return replace(rows.with_texts(name, is_named=bool(report_column)), doubts=doubts)


def read_ids(path: Path, encoding: str = UTF8) -> Rows:
    """A list of ids, or any file that has them. Its reports are not read."""
    rows = read_rows(path, encoding)
    if BARE in rows.table and not rows.id_columns and BARE not in rows.text_columns.prose:
        rows = replace(rows, table=rows.table.rename(columns={BARE: "id"}), id_columns=["id"])
    found = rows.id_columns or rows.other_columns
    if len(found) != 1 and not rows.id_columns:
        raise CxrgenError(f"{path} lists no ids. Write one a line, or add a column study_id.")
    rows = replace(rows, id_columns=found, ids_named=True)
    return rows.take([index for index, name in enumerate(rows.column(*found)) if name])


def in_order(rows: Rows, order: Rows) -> Rows:
    """`rows` under the ids of `order`'s test split, or of another part that is as long."""
    splits = order.splits()
    parts = {
        f"its {split} split": [index for index, name in enumerate(splits) if name == split]
        for split in ("test", "val", "train")
        if split in splits
    } | {"all": list(range(len(splits)))}
    ids = order.column(*order.id_columns)
    # A manifest has a row for each film, and the reports are one a film or one a study.
    by_study = {name: list({ids[i]: i for i in part}.values()) for name, part in parts.items()}
    for part in (counted[name] for name in parts for counted in (parts, by_study)):
        if len(part) == len((fitted := rows.without_end_blanks(len(part))).texts):
            theirs = order.take(part).table[order.id_columns].set_axis(fitted.table.index)
            replaced = [*rows.id_columns, *order.id_columns]
            table = theirs.join(fitted.table.drop(columns=replaced, errors="ignore"))
            return replace(
                fitted, table=table, id_columns=order.id_columns, ids_named=True, order=order.path
            )
    counts = ", ".join(f"{len(part)} in {name}" for name, part in by_study.items())
    raise CxrgenError(
        f"{rows.path} has {len(rows.texts)} reports, and {order.path} has {counts}. "
        "They share no ids, and to be matched by their order they must be as many. Look for a "
        f"lost or broken line, or a header that needs {option('report_column')}."
    )
