"""Files of reports set beside their references, where no cohort says which studies are meant."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.exports.agreement import (
    check_is_reference,
    check_same_order,
    check_same_references,
    references_beside,
)
from cxrgen.exports.columns import REFERENCE
from cxrgen.exports.headings import BARE, PATIENT_IDS, names_a_measure, spelled
from cxrgen.exports.ids import IdMatch, StudyFinder, count_up, number_rows
from cxrgen.exports.join import FileReading, Joined, join, listed, read_reports
from cxrgen.exports.reader import Rows, in_order, read_output, read_rows
from cxrgen.exports.reference_ids import finder_of, with_ids
from cxrgen.exports.settings import ReportFile
from cxrgen.images.schemas import FRONTAL
from cxrgen.images.views.view_names import read_view
from cxrgen.sources.settings import MANIFEST_COLUMNS
from cxrgen.sources.whole_reports import read_report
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
    column: str = BARE  # The references' own.
    left_out: Sequence[str] = ()  # The studies that have no reference.

    @property
    def has_unscored_training(self) -> bool:
        """Whether the references have a training split, and none of it is scored."""
        return bool(self.training) and not (self.studies["split"] == "train").any()


def pair(
    files: Sequence[ReportFile], references: Path | None, column: str | None, split: str | None
) -> Pairing:
    """Without `references`, they are in the first file. `column` is theirs."""
    first = files[0]
    if references:
        given = [read_reports(file) for file in files]
        rows = read_rows(references, first.encoding, None, column)
        name = rows.text_columns.reference(REFERENCE.named(column), given[0].text_column, False)
        truth = rows.of(name, is_named=bool(column))
        truth, said = (truth, []) if column else _findings_of_manifest(truth)
        pairing = _pair(given, truth, split, first.repeats)
        pairing.warnings.extend(said)
        for file in pairing.files:
            check_same_order(file.rows, _references_of(file, pairing), references)
        return pairing

    rows = read_output(first, column)
    truth, given = references_beside(rows, column), [rows, *map(read_reports, files[1:])]
    if not files[1:] and not split:
        return _row_by_row(rows, truth)
    pairing = _pair(given, truth, split or ALL, first.repeats)
    for file in pairing.files[1:]:
        check_same_references(file.rows, _references_of(file, pairing), pairing.references)
    return pairing


def _findings_of_manifest(truth: Rows) -> tuple[Rows, list[str]]:
    """A manifest's whole reports are read as the workflow reads them, so the scores agree."""
    is_manifest = all(
        spelled([name, *MANIFEST_COLUMNS[name]], truth.table.columns)
        for name in ("study_id", "patient_id", "path", "report")
    )
    if not is_manifest:
        return truth, []
    findings = [read_report(text)["findings"] for text in truth.texts]
    warning = (
        f"{truth.path.name} has whole reports, of which only the findings are the references, as "
        f"in a run. To score them whole, give --reference-column {truth.text_column}."
    )
    return replace(truth, texts=findings), [warning] * (findings != truth.texts)


def _row_by_row(rows: Rows, truth: Rows) -> Pairing:
    """Each row is a study, whatever its id."""
    ids = _ids(with_ids(truth, []))
    studies, left_out, warnings = _with_references(_table(truth, ids), truth.path)
    used: list[int | None] = [index for index, text in enumerate(truth.texts) if _has_words(text)]
    counts, said = Counter(studies["study_id"]), []
    if repeated := [study for study in counts if counts[study] > 1]:
        said = [f"{rows.path.name} repeats {listed(repeated, 'id', 'ids')}. Each row is scored."]
    reports = list(compress(rows.texts, map(_has_words, truth.texts)))
    file = Submission(
        rows, ids, Joined(reports, said, used, FileReading(rows.path.name, rows.text_column))
    )
    return Pairing(
        studies, [file], truth.path, ALL, warnings, column=truth.text_column, left_out=left_out
    )


def _pair(given: list[Rows], truth: Rows, split: str | None, repeats: str) -> Pairing:
    warnings, truth = [], with_ids(truth, given)
    if not truth.id_columns:
        truth = truth.without_end_blanks(min(len(rows.texts) for rows in given))
        numbers = truth.table.assign(study_id=_ids(truth))
        truth = replace(truth, table=numbers, id_columns=["study_id"])
        if named := [rows.path.name for rows in given if with_ids(rows, []).id_columns]:
            warnings.append(
                f"{truth.path.name} has no ids, so the rows of {' and '.join(named)} are taken to "
                "be in its order."
            )
        given = [_by_order(rows, truth) for rows in given]

    ids = _ids(truth)
    studies, finder = _one_row_each(truth, ids), finder_of(truth, ids)
    by_study = dict(zip(studies["study_id"], studies["reference"], strict=True))
    matches = [_matched(rows, truth, finder, by_study) for rows in given]
    found = {study for _, match in matches for study in match.studies if study}
    training, validation = (
        list(filter(_has_words, studies["reference"][studies["split"] == name]))
        for name in ("train", "val")
    )
    studies, split, said = _choose(studies, found, split, truth.path.name)
    studies, left_out, on_empty = _with_references(studies, truth.path)
    warnings += said + on_empty

    files, frontals, scored = [], _frontals(truth, ids), list(studies["study_id"])
    for rows, match in matches:
        if set(scored).isdisjoint(match.studies):
            raise CxrgenError(
                f"{rows.path} has no report for any of the {len(studies)} studies that are scored "
                f"(split: {split}). Score it alone, or choose another --split."
            )
        joined = join(rows, match, scored, frontals, repeats, set(left_out))
        shown = [study or written for study, written in zip(match.studies, match.ids, strict=True)]
        files.append(Submission(rows, shown, joined))
    return Pairing(
        studies,
        files,
        truth.path,
        split,
        warnings,
        training,
        validation,
        truth.text_column,
        left_out,
    )


def _matched(
    rows: Rows, truth: Rows, finder: StudyFinder, references: Mapping[str, str]
) -> tuple[Rows, IdMatch]:
    """The study of each row, by its id or else by its order, checked against the references."""
    while not (match := finder.match(rows)):
        rows = _by_order(rows, truth)
    theirs = [references.get(study or "") for study in match.studies]
    rows.check_is_output(theirs, match.column)
    check_is_reference(truth, rows, theirs)
    return rows, match


def _by_order(rows: Rows, truth: Rows) -> Rows:
    """Shards that were put together in any order show it in their rows' numbers."""
    for name in (*rows.id_columns, *rows.other_columns):
        ids = rows.column(name)
        if number_rows(ids) and not count_up(ids) and not names_a_measure(name):
            raise CxrgenError(
                f"{rows.path} shares no ids with {truth.path}, and {name!r} numbers its rows in "
                "another order than they stand in. Sort it by that column, or remove the column."
            )
    return in_order(rows, truth)


def _references_of(file: Submission, pairing: Pairing) -> list[str | None]:
    """For each row of the file, the reference that it is scored against."""
    by_row = dict(zip(file.joined.rows, pairing.studies["reference"], strict=True))
    return [by_row.get(row) for row in range(len(file.ids))]


def _with_references(
    studies: pd.DataFrame, path: Path
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The studies that have a reference, the ids of those that have none, and a warning."""
    has_words = studies["reference"].map(_has_words)
    if not has_words.any():
        raise CxrgenError(
            f"{path}: the reference is empty for every study. Fill them in, or give another "
            "file with --references or another column with --reference-column."
        )
    empty = list(studies["study_id"][~has_words])
    warning = (
        f"{path.name} has an empty reference for {listed(empty, 'study', 'studies')}. "
        "They are left out."
    )
    return studies[has_words].reset_index(drop=True), empty, [warning] * bool(empty)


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
    if any(frontals := truth.column("frontal")):
        return dict(zip(ids, frontals, strict=True))
    films = zip(ids, truth.column(*truth.id_columns[1:]), truth.column("view"), strict=True)
    return {study: film for study, film, view in films if read_view(view) == FRONTAL}


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
