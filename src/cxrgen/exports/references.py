"""Files of reports set beside their references, where no cohort says which studies are meant."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.exports.columns import GENERATED, REFERENCE, are_copies
from cxrgen.exports.forms import Source
from cxrgen.exports.groups import groups_of
from cxrgen.exports.headings import (
    PATIENT_IDS,
    Role,
    names_a_measure,
    section_of,
    spelled,
    words_of,
)
from cxrgen.exports.ids import IdMatch, StudyFinder, count_up, finder_of, number_rows, with_ids
from cxrgen.exports.join import Joined, join, listed, read_reports
from cxrgen.exports.rows import ExportSettings, Rows, in_order, read_output, read_rows
from cxrgen.images.schemas import FRONTAL
from cxrgen.images.view_names import read_view
from cxrgen.sources.settings import MANIFEST_COLUMNS
from cxrgen.sources.whole_reports import read_report
from cxrgen.text.markup import is_placeholder

ALL, NAMED = "all", "named"
_MOST = 0.9  # A few stray or lost ids do not change which split a file is of.


@dataclass(frozen=True)
class Pairing:
    studies: pd.DataFrame  # Those that are scored: study_id, patient_id, split and reference.
    files: list[Joined]
    references: Rows
    split: str
    warnings: list[str]
    left_out: list[str]  # The studies that have no reference.
    # The references of these two splits, in the file's order.
    training: Sequence[str] = ()
    validation: Sequence[str] = ()
    is_row_by_row: bool = False  # Each row is a study, though its id may be repeated.

    @property
    def has_unscored_training(self) -> bool:
        """Whether the references have a training split, and none of it is scored."""
        return bool(self.training) and not (self.studies["split"] == "train").any()

    def groups(self, columns: Sequence[str]) -> pd.DataFrame:
        """Each study's value in these columns of the references."""
        truth, names = self.references, list[object](_ids(self.references))
        studies = list[object](self.studies["study_id"])
        if self.is_row_by_row:
            names, studies = list(range(len(names))), list(self.files[0].used)
        return pd.DataFrame(groups_of(truth, names, studies, columns), self.studies.index)


def pair(
    sources: Sequence[Source],
    references: Source | None,
    settings: ExportSettings,
    column: str | None = None,
    split: str | None = None,
) -> Pairing:
    """Without `references`, the first source holds them. `column` is the references' heading."""
    if references:
        given = [read_reports(source, settings) for source in sources]
        rows = read_rows(references, settings.encoding, None, column)
        name = rows.text_columns.reference(column, given[0].text_column, is_beside=False)
        truth = rows.with_texts(name, is_named=bool(column))
        truth, warnings = (truth, []) if column else _findings_of_manifest(truth)
        pairing = _pair(given, truth, split, settings.repeats)
        pairing.warnings.extend(warnings)
        for file in pairing.files:
            _check_same_order(file, pairing)
        return pairing

    rows = read_output(sources[0], settings, column)
    truth = _references_beside(rows, column)
    others = [read_reports(source, settings) for source in sources[1:]]
    if not others and not split:
        return _row_by_row(rows, truth)
    pairing = _pair([rows, *others], truth, split or ALL, settings.repeats)
    for file in pairing.files[1:]:
        _check_same_references(file, pairing)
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
    return Pairing(
        studies, [Joined(rows, ids, used, said)], truth, ALL, warnings, left_out, is_row_by_row=True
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
        files.append(join(rows, match, scored, frontals, repeats, set(left_out)))
    return Pairing(studies, files, truth, split, warnings, left_out, training, validation)


def _matched(
    rows: Rows, truth: Rows, finder: StudyFinder, references: Mapping[str, str]
) -> tuple[Rows, IdMatch]:
    """The study of each row, by its id or else by its order, checked against the references."""
    while not (match := finder.match(rows)):
        rows = _by_order(rows, truth)
    theirs = [references.get(study or "") for study in match.studies]
    rows.check_is_output(theirs, match.column)
    _check_is_reference(truth, rows, theirs)
    return rows, match


def _by_order(rows: Rows, truth: Rows) -> Rows:
    """Join by order, unless row numbers show that shards were put together out of order."""
    for name in (*rows.id_columns, *rows.other_columns):
        ids = rows.column(name)
        if number_rows(ids) and not count_up(ids) and not names_a_measure(name):
            raise CxrgenError(
                f"{rows.path} shares no ids with {truth.path}, and {name!r} numbers its rows in "
                "another order than they stand in. Sort it by that column, or remove the column."
            )
    return in_order(rows, truth)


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
    """The studies to score, the name of their split, and warnings on that choice."""
    splits, is_found, said = studies["split"], studies["study_id"].isin(found), []
    if split is None:
        shares = splits[is_found].value_counts(normalize=True)
        if shares.iloc[0] >= _MOST:
            split = str(shares.index[0]) or (ALL if not splits.any() else NAMED)
        else:
            split = "test" if is_found[splits == "test"].mean() >= _MOST else NAMED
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


def _references_beside(rows: Rows, column: str | None) -> Rows:
    """The references of a file that holds both texts. A heading must say which text is which."""
    columns, output = rows.text_columns, rows.text_column
    lacking = columns.not_found(REFERENCE, column, "Give --references FILE, or name")
    if not column and not set(columns.having(Role.REFERENCE, Role.LABEL, Role.REPORT)) - {output}:
        raise lacking
    if (name := columns.reference(column, output, is_beside=True)) == output:
        raise lacking
    truth = rows.with_texts(name, is_named=bool(column))
    is_output = rows.text_named or columns.roles[output] == Role.OUTPUT
    # `findings` is the twin of `generated_findings`, whereas `answer` may be cut from `response`.
    shorter, longer = sorted((set(words_of(name)), set(words_of(output))), key=len)
    is_copy = not shorter < longer and are_copies(rows.texts, truth.texts)
    if is_copy and not is_output:
        raise columns.not_found(GENERATED)
    if not column:
        is_prompt = len(truth.texts) > 1 and len(set(truth.texts)) == 1
        is_doubtful = columns.roles[name] == Role.REPORT and (is_copy or is_prompt or not is_output)
        if is_doubtful or len({section_of(name), section_of(output)} - {None}) > 1:
            raise lacking
    rows.check_is_output(truth.texts)
    return truth


def _check_is_reference(truth: Rows, rows: Rows, references: Sequence[str | None]) -> None:
    """Refuse references that repeat the reports, if another column could hold the real ones."""
    columns, name = truth.text_columns, truth.text_column
    is_sure = truth.text_named or truth.path == rows.path or columns.roles[name] == Role.REFERENCE
    if is_sure or not are_copies(rows.texts, references):
        return
    others = [n for n in columns.rivals(name, Role.UNKNOWN) if n not in truth.id_columns]
    if others := columns.could_be_references(others, name):
        raise columns.ambiguous(
            REFERENCE, [name, *others], f", as {name!r} repeats {rows.path.name}"
        )


def _check_same_order(file: Joined, pairing: Pairing) -> None:
    """Refuse a file that was joined by order, if it holds the same references in other rows."""
    rows, references = file.rows, _references_of(file, pairing)
    if rows.order and (held := _held_references(rows)) and not are_copies(held, references):
        known = {_letters(text) for text in references if text}
        if 2 * sum(_letters(text) in known for text in held) > len(held):
            raise CxrgenError(
                f"{rows.path} shares no ids with {pairing.references.path}, and its own references "
                "show that it is in another order. Score it without --references, or give it ids."
            )


def _check_same_references(file: Joined, pairing: Pairing) -> None:
    pairs = zip(_held_references(file.rows), _references_of(file, pairing), strict=False)
    for row, (held, reference) in enumerate(pairs):
        if held and reference and _letters(held) != _letters(reference):
            raise CxrgenError(
                f"{file.rows.place(row)}: its reference is not the one in {pairing.references.path}"
                ". Put the files in one order or give them ids, or choose with --references."
            )


def _references_of(file: Joined, pairing: Pairing) -> list[str | None]:
    """For each row of the file, the reference that it is scored against."""
    by_row = dict(zip(file.used, pairing.studies["reference"], strict=True))
    return [by_row.get(row) for row in range(len(file.ids))]


def _held_references(rows: Rows) -> list[str]:
    """The references that a file of reports holds itself, if their heading leaves no doubt."""
    columns = rows.text_columns
    names = [name for name in columns.having(Role.REFERENCE, Role.LABEL) if name in columns.prose]
    return columns.reports(names[0]) if len(names) == 1 and names != [rows.text_column] else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())).encode("ascii", "ignore").decode()
