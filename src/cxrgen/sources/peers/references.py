"""Files of reports set beside their references, where no cohort says which studies are meant."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.images.schemas import FRONTAL
from cxrgen.images.views.view_names import read_view
from cxrgen.sources.peers.columns import GENERATED, PATIENT_IDS, REFERENCE
from cxrgen.sources.peers.ids import StudyFinder, count_up
from cxrgen.sources.peers.join import Joined, join, listed, read_reports
from cxrgen.sources.peers.reader import Rows, in_order, read_rows
from cxrgen.sources.peers.settings import ReportFile
from cxrgen.text.markup import is_placeholder

ALL, NAMED = "all", "named"
MOST = 0.9  # A few stray or lost ids do not change which split a file is of.


@dataclass(frozen=True)
class Submission:
    """One file, and what became of each of its rows."""

    rows: Rows
    ids: list[str]  # Its study's, or else as the row has it.
    joined: Joined


@dataclass(frozen=True)
class Pairing:
    studies: pd.DataFrame  # study_id, patient_id and reference.
    files: list[Submission]
    references: Path
    split: str
    warnings: list[str]
    training: Sequence[str] = ()  # The references of the training split, if there is one.
    validation: list[str] = field(default_factory=list)  # Likewise, in the file's order.


def pair(
    files: Sequence[ReportFile], references: Path | None, column: str | None, split: str | None
) -> Pairing:
    """Without `references`, they are in the first file. `column` is theirs."""
    if references:
        given = [read_reports(file) for file in files]
        truth = read_rows(references, REFERENCE.named(column), encoding=files[0].encoding)
        return _pair(given, truth, split, files[0].repeats)

    first, text = files[0], REFERENCE.beside_the_other().named(column)
    generated = GENERATED.named(first.report_column)
    rows = read_rows(first.reports, generated, first.id_column, text, first.encoding)
    if not set(text.names) & set(rows.table):
        raise CxrgenError(
            f"{first.reports} has no column {text.names[0]!r}. Give the references with "
            f"--references FILE, or name their column with {text.setting}."
        )
    own = GENERATED.beside_the_other().named(first.report_column)
    truth, given = rows.of(text), [rows.of(own), *map(read_reports, files[1:])]
    if files[1:] or split:
        pairing = _pair(given, truth, split or ALL, first.repeats)
        for file in pairing.files[1:]:
            _check_same_references(file, pairing, text.names)
        return pairing
    return _row_by_row(given[0], truth)


def _row_by_row(rows: Rows, truth: Rows) -> Pairing:
    """Each row is a study, whatever its id."""
    if empty := [index for index, text in enumerate(truth.texts) if not _has_words(text)]:
        others = f", as in {len(empty) - 1} more" if empty[1:] else ""
        raise CxrgenError(
            f"{truth.place(empty[0])}: the reference is empty{others}. There is nothing to score "
            "against: fill it in, or remove the row."
        )
    ids = _ids(truth)
    counts = Counter(ids)
    said = []
    if repeated := [study for study in counts if counts[study] > 1]:
        said = [f"{rows.path.name} repeats {listed(repeated, 'id', 'ids')}. Each row is scored."]
    file = Submission(rows, ids, Joined(rows.texts, said, list(range(len(ids)))))
    return Pairing(_table(truth, ids), [file], truth.path, ALL, [])


def _pair(given: list[Rows], truth: Rows, split: str | None, repeats: str) -> Pairing:
    warnings = []
    if not truth.id_columns:
        truth = truth.without_end_blanks(min(len(rows.texts) for rows in given))
        numbers = truth.table.assign(study_id=_ids(truth))
        truth = replace(truth, table=numbers, id_columns=["study_id"])
        if named := [rows.path.name for rows in given if rows.id_columns]:
            warnings.append(
                f"{truth.path.name} has no ids, so the rows of {' and '.join(named)} are taken to "
                "be in its order."
            )
        given = [in_order(rows, truth) for rows in given]
    given = [rows if rows.id_columns else in_order(rows, truth) for rows in given]

    ids = _ids(truth)
    studies = _one_row_each(truth, ids)
    films = [truth.column(name) for name in truth.id_columns[1:]]
    aliases = [pair for film in films if not count_up(film) for pair in zip(ids, film, strict=True)]
    finder = StudyFinder(list(studies["study_id"]), aliases)
    matches = [finder.match(rows) for rows in given]
    found = {study for _, owners in matches for study in owners if study}
    training, validation = (
        list(studies["reference"][studies["split"] == name]) for name in ("train", "val")
    )
    studies, split, said = _choose(studies, found, split, truth.path.name)
    warnings += said

    has_words = studies["reference"].map(_has_words)
    if not has_words.any():
        raise CxrgenError(f"{truth.path} has no reference for these studies. Fill them in.")
    if empty := list(studies["study_id"][~has_words]):
        warnings.append(
            f"{truth.path.name} has an empty reference for {listed(empty, 'study', 'studies')}. "
            "They are left out."
        )
    studies, frontals = studies[has_words].reset_index(drop=True), _frontals(truth, ids)
    files = []
    for rows, (written, owners) in zip(given, matches, strict=True):
        if set(studies["study_id"]).isdisjoint(owners):
            raise CxrgenError(
                f"{rows.path} has no report for any of the {len(studies)} studies that are scored "
                f"(split: {split}). Score it alone, or choose another --split."
            )
        joined = join(rows, written, owners, list(studies["study_id"]), frontals, repeats)
        shown = [study or own for study, own in zip(owners, written, strict=True)]
        files.append(Submission(rows, shown, joined))
    return Pairing(studies, files, truth.path, split, warnings, training, validation)


def _choose(
    studies: pd.DataFrame, found: set[str], split: str | None, name: str
) -> tuple[pd.DataFrame, str, list[str]]:
    """The studies that are meant, what they are called, and what may surprise about that."""
    splits, is_found, said = studies["split"], studies["study_id"].isin(found), []
    if split is None:
        shares = splits[is_found].value_counts(normalize=True)
        if shares.iloc[0] >= MOST:
            split = str(shares.index[0]) or (ALL if not splits.any() else NAMED)
        else:
            split = "test" if is_found[splits == "test"].mean() >= MOST else NAMED
            meant = "Its test split is" if split == "test" else "The studies that they name are"
            said = [
                f"The reports are of several splits of {name}. {meant} scored: --split chooses."
            ]
    chosen = is_found if split == NAMED else (splits == split) | (split == ALL)
    if not chosen.any():
        choices = ", ".join([*filter(None, splits.unique()), ALL])
        raise CxrgenError(f"{name} has no split {split!r}. Give --split {choices} or {NAMED}.")
    if is_found[chosen].mean() < 0.5:
        said.append(
            f"The reports cover {is_found[chosen].sum()} of {chosen.sum()} studies. To score "
            f"those alone, give --split {NAMED}."
        )
    return studies[chosen], split, said


def _ids(rows: Rows) -> list[str]:
    """A row without an id goes by its number."""
    ids = rows.column(*rows.id_columns)
    return [name or (f"row {n}" if rows.id_columns else str(n)) for n, name in enumerate(ids, 1)]


def _table(truth: Rows, ids: list[str]) -> pd.DataFrame:
    patients = ["" if is_placeholder(name) else name for name in truth.column(*PATIENT_IDS)]
    columns = {"study_id": ids, "patient_id": patients, "split": truth.splits()}
    return pd.DataFrame({**columns, "reference": truth.texts})


def _one_row_each(truth: Rows, ids: list[str]) -> pd.DataFrame:
    """A manifest has a row for each film, and may give the report on only one of them."""
    table = _table(truth, ids)
    by_study = table.where(table != "").groupby("study_id", sort=False)
    counts = by_study["reference"].nunique()
    if differing := list(counts.index[counts > 1]):
        raise CxrgenError(
            f"{truth.path} has references that differ for {listed(differing, 'study', 'studies')}. "
            "Keep one for each."
        )
    return by_study.first().fillna("").reset_index()


def _frontals(truth: Rows, ids: list[str]) -> Mapping[str, str]:
    if "frontal" in truth.table:
        return dict(zip(ids, truth.column("frontal"), strict=True))
    films = zip(ids, truth.column(*truth.id_columns[1:]), truth.column("view"), strict=True)
    return {study: film for study, film, view in films if read_view(view) == FRONTAL}


def _check_same_references(file: Submission, pairing: Pairing, names: Sequence[str]) -> None:
    own = file.rows.column(*names)
    for row, reference in zip(file.joined.rows, pairing.studies["reference"], strict=True):
        if row is not None and own[row] and _letters(own[row]) != _letters(reference):
            raise CxrgenError(
                f"{file.rows.place(row)}: its reference is not the one in {pairing.references}. "
                "Put the files in one order or give them ids, or choose with --references."
            )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())).encode("ascii", "ignore").decode()


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
