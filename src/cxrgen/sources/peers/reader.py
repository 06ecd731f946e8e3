"""A file of reports, in any of the forms that other programs write, as one table of text."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_formats import (
    JSON_SUFFIXES,
    PARQUET_SUFFIXES,
    WORKBOOK_SUFFIXES,
    as_text,
    read_numbered,
    read_table,
    table_suffix,
)
from cxrgen.artifacts.table_header import Columns, NoHeaderError, fold_name
from cxrgen.artifacts.text_files import UTF8
from cxrgen.artifacts.user_tables import read_user_column
from cxrgen.errors import CxrgenError
from cxrgen.labels.length_limit import check_lengths
from cxrgen.sources.peers.columns import GENERATED, IDS, KNOWN, TextColumn, option
from cxrgen.sources.peers.json_forms import read_records
from cxrgen.sources.schemas import SPLIT_NAMES
from cxrgen.text.markup import clean_report

# What `write_csv` puts before text that a spreadsheet would run.
_APOSTROPHE = re.compile(r"^'(?=[=@+-])")


@dataclass(frozen=True)
class Rows:
    """A row for each report of a file, in its order."""

    path: Path
    table: pd.DataFrame  # The columns that cxrgen knows, as the file gave them.
    texts: list[str]
    id_columns: list[str]  # Those that may say whose the reports are.
    ids_named: bool = False  # By the user, so they are not doubted.

    def column(self, *names: str) -> list[str]:
        """The first of these that the file has, or empty cells."""
        name = next((name for name in names if name in self.table), None)
        return [""] * len(self.texts) if name is None else [_cell(c) for c in self.table[name]]

    def of(self, text: TextColumn) -> "Rows":
        """With the texts of that column."""
        cells = self.table[text.choose(self.path, self.table)]
        texts = [_report(cell, f"{self.path}, {place}") for place, cell in cells.items()]
        check_lengths(texts, self.place)
        return replace(self, texts=texts)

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


def read_rows(
    path: Path,
    text: TextColumn,
    id_column: str | None = None,
    also: TextColumn | None = None,
    encoding: str = UTF8,
) -> Rows:
    """`also` is a second text that the caller will ask the rows for."""
    named = [id_column] if id_column else []
    try:
        table = _read_table(path, text.names, [*named, *(also.names if also else ())], encoding)
    except NoHeaderError as error:
        raise text.not_found(path) from error
    if not len(table):
        raise CxrgenError(f"{path} has no rows. Add a row for each study.")
    if id_column and id_column not in table:
        raise CxrgenError(f"{path} has no column {id_column!r}. Correct {option('id_column')}.")
    return Rows(path, table, [], named or _id_columns(table), ids_named=bool(named)).of(text)


def read_ids(path: Path, encoding: str = UTF8) -> Rows:
    """A list of ids, or any file that has them. Its reports are not read."""
    try:
        table = _read_table(path, IDS, [], encoding)
    except NoHeaderError:
        table = pd.DataFrame()
    rows = Rows(path, table, [""] * len(table), _id_columns(table), ids_named=True)
    if not rows.id_columns:
        raise CxrgenError(f"{path} lists no ids. Write one a line, or add a column study_id.")
    return rows.take([i for i, name in enumerate(rows.column(*rows.id_columns)) if name])


def in_order(rows: Rows, order: Rows) -> Rows:
    """`rows` under the ids of `order`: its test split, or else a part that is as long."""
    splits = order.splits()
    parts = {
        f"its {split} split": [index for index, name in enumerate(splits) if name == split]
        for split in ("test", "val", "train")
        if split in splits
    } | {"all": list(range(len(splits)))}
    ids = order.column(*order.id_columns)
    # A manifest has a row for each film, and the reports are one a film or one a study.
    by_study = {name: list({ids[i]: i for i in part}.values()) for name, part in parts.items()}
    for part in (each[name] for name in parts for each in (parts, by_study)):
        if len(part) == len((fitted := rows.without_end_blanks(len(part))).texts):
            theirs = order.take(part).table.filter(order.id_columns).set_axis(fitted.table.index)
            table = theirs.join(fitted.table.drop(columns=list(IDS), errors="ignore"))
            return Rows(rows.path, table, fitted.texts, order.id_columns, ids_named=True)
    counts = ", ".join(f"{len(part)} in {name}" for name, part in by_study.items())
    raise CxrgenError(
        f"{rows.path} has {len(rows.texts)} reports, and {order.path} has {counts}. "
        "To be matched by their order, they must be as many. Look for a lost or broken line, or "
        f"a header that needs {option('report_column')}."
    )


def _read_table(
    path: Path, wanted: Sequence[str], named: Sequence[str], encoding: str
) -> pd.DataFrame:
    """Indexed by how a user finds each row. Values without a header are called `wanted[0]`."""
    names = {fold_name(name): name for name in (*KNOWN, *wanted, *named)}
    suffix = table_suffix(path)
    if suffix in JSON_SUFFIXES:
        is_order = wanted is IDS
        bare = "id" if is_order else wanted[0]
        records = read_records(path, (*wanted, *GENERATED.names), bare, encoding)
        keys = {key: names.get(fold_name(key)) for key in set().union(*records)}
        known = [{keys[key]: cell for key, cell in own.items() if keys[key]} for own in records]
        table = _numbered(pd.DataFrame(known, dtype=object), "entry {}")
        return table.drop(columns="id", errors="ignore") if is_order and "key" in table else table
    if suffix in PARQUET_SUFFIXES:
        return _numbered(read_table(path, [], optional=list(names.values())), "row {}")
    columns = Columns([], list(names.values()), one_of=wanted, keep_others=True)
    try:
        table = read_numbered(path, columns, encoding, keep_empty_rows=True).whole(path)
    except NoHeaderError:
        if suffix in WORKBOOK_SUFFIXES:
            raise
        cells = read_user_column(path, encoding)
        if cells and fold_name(cells[0]) in names:  # A header, but of another column.
            raise
        return _numbered(pd.DataFrame({wanted[0]: cells}), "row {}")
    table = _numbered(table, "row {} below the header")
    if len(table.columns) > 1:
        table = table[table.map(lambda cell: as_text(cell).strip()).ne("").any(axis=1)]
    return table.filter(list(names.values())).replace(_APOSTROPHE, "", regex=True)


def _numbered(table: pd.DataFrame, place: str) -> pd.DataFrame:
    return table.set_axis([place.format(index + 1) for index in range(len(table))])


def _id_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in IDS if name in table and any(map(_cell, table[name]))]


def _cell(value: object) -> str:
    if isinstance(value, list):  # A study's films: any of them names it.
        value = value[0] if value else None
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    # JSON can hold half of a surrogate pair, which no file or terminal takes.
    return str(value).encode(errors="replace").decode().strip()


def _report(value: object, place: str) -> str:
    for item in value if isinstance(value, list) and len(value) < 2 else [value]:
        if not isinstance(item, str) and (isinstance(item, list | dict) or _cell(item)):
            raise CxrgenError(
                f"{place}: the report is not one piece of text. Save each report as one string."
            )
    # An accent saved as a character of its own would split its word in two.
    return unicodedata.normalize("NFC", clean_report(_cell(value)))
