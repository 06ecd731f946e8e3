"""A manifest: a user's table of films, one row each, which is the way in for any collection."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_formats import read_numbered
from cxrgen.artifacts.table_header import Columns, NoHeaderError
from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import MISSING_FILM, NO_FINDINGS, SetAside
from cxrgen.images.schemas import FRONTAL
from cxrgen.images.view_names import OTHER, OTHER_VIEW, read_view
from cxrgen.labels.outside.collection_labels import LabelNames, labels_without_reports
from cxrgen.labels.sections import MAX_REPORT_CHARACTERS
from cxrgen.sources.collection import OVER_THE_LIMIT, Film, ParsedCollection, SourceReport, assemble
from cxrgen.sources.problems import Problems, Severity
from cxrgen.sources.schemas import SECTIONS, SPLIT_NAMES
from cxrgen.sources.settings import MANIFEST_COLUMNS, ManifestLayout
from cxrgen.sources.whole_reports import is_whole_report, read_report, without_header_or_signature
from cxrgen.text.markup import clean_text, is_placeholder

COLUMNS = tuple(name for name in MANIFEST_COLUMNS if name != "labels")
_FOR_PREDICTING = ("study_id", "path", "view", "indication")
_TEXTS = ("report", "impression", "indication")
_CHARACTERS_SHOWN = 40  # A cell under the wrong heading could be a patient's report.
_HOW_TO_MAP = (
    "If it has another heading, name that in the source's `columns`, or with --column NAME=HEADING."
)


@dataclass(frozen=True)
class ParsedManifest:
    collection: ParsedCollection
    splits: pd.DataFrame  # The split of each study that has one.
    rows: pd.DataFrame  # As `inspect_manifest` gives them.
    problems: Problems
    warnings: list[str]  # The tables of its cohorts show these.


def read_manifest(
    path: Path, *, for_training: bool, layout: ManifestLayout | None = None
) -> pd.DataFrame:
    """As `inspect_manifest`, with absolute paths. An error lists every problem."""
    films, problems = inspect_manifest(path, for_training, layout or ManifestLayout())
    problems.stop_at_errors()
    return films.assign(path=[str(Path(film).absolute()) for film in films["path"]])


def inspect_manifest(
    path: Path, for_training: bool, layout: ManifestLayout, folder: Path | None = None
) -> tuple[pd.DataFrame, Problems]:
    """`COLUMNS` as text, by row number, with each film once. What is not given is empty.

    Patients, splits and reports are read only `for_training`, and repeated on a study's rows.
    Paths are relative where the manifest's own is, so that they hold when both are moved.
    They start at `folder`, by default the manifest's. No film is touched.
    """
    problems = Problems(path)
    given = _read_columns(path, for_training, layout, problems)
    films = given.reindex(columns=list(COLUMNS), fill_value="").astype(str)
    for name in COLUMNS:
        films[name] = films[name].str.strip()
    for name in ("patient_id", "view", "split", *_TEXTS):
        placeholders = list(filter(is_placeholder, films[name].unique()))
        films[name] = films[name].mask(films[name].isin(placeholders), "")
    for name in _TEXTS:
        films[name] = films[name].map(clean_text)

    _respell(films, problems)
    for name in ("study_id", "path"):
        text = f"{name} is empty. Fill it in, or remove the row."
        problems.add(Severity.ERROR, text, films.index[films[name] == ""])
    films = films[films["study_id"] != ""].copy()
    for name in ("patient_id", "split", "report", "impression"):
        _check_one_each(films, "study_id", name, problems)
    for name in ("patient_id", "split", *_TEXTS):
        films[name] = _spread_over_study(films, name)
    if for_training and "patient_id" in given:
        text = "patient_id is empty. Fill it in on one of the study's rows."
        problems.add(Severity.ERROR, text, films.index[films["patient_id"] == ""])
    _check_one_each(films, "patient_id", "split", problems)

    films = films[films["path"] != ""]
    films = films.assign(
        path=[_locate(folder or path.parent, written) for written in films["path"]]
    )
    return _merge_repeats(films, problems), problems


def _read_columns(
    path: Path, for_training: bool, layout: ManifestLayout, problems: Problems
) -> pd.DataFrame:
    def columns(*required: str) -> Columns:
        wanted = COLUMNS if for_training else _FOR_PREDICTING
        return Columns(required, wanted, MANIFEST_COLUMNS, mapped=layout.columns)

    try:
        table = read_numbered(path, columns("study_id", "path"), layout.encoding)
    except NoHeaderError as error:
        also = " A source needs patient_id / patient too." if for_training else ""
        raise CxrgenError(f"{error}{also} {_HOW_TO_MAP}") from error
    if table.cells.empty and not table.broken:
        raise CxrgenError(f"{path} lists no films. Add one row for each film.")
    for row in table.broken:
        problems.add(Severity.ERROR, row.fault, [row.number])
    if for_training and "patient_id" not in table.cells:
        problems.add(Severity.ERROR, f"There is no column 'patient_id' or 'patient'. {_HOW_TO_MAP}")
    return table.cells


def _respell(films: pd.DataFrame, problems: Problems) -> None:
    for name, read, choices in (
        ("view", read_view, "frontal (PA, AP), lateral (LL, RL) or other"),
        ("split", _read_split, "train, val or test"),
    ):
        meanings = {written: read(written) for written in films[name].unique()}
        unknown = films[name][films[name].map(meanings).isna()]
        for written, rows in unknown.groupby(unknown):
            shown = str(written)[:_CHARACTERS_SHOWN]
            text = f"unknown {name} {shown!r}. Write {choices}, or leave the cell empty."
            problems.add(Severity.ERROR, text, rows.index)
        films[name] = films[name].map({text: meaning or "" for text, meaning in meanings.items()})
    text = "the view is neither frontal nor lateral, so the film is set aside."
    problems.add(Severity.NOTE, text, films.index[films["view"] == OTHER])


def _read_split(written: str) -> str | None:
    return written and SPLIT_NAMES.get(re.sub(r"[\s_-]", "", written).lower())


def _filled(films: pd.DataFrame, key: str, name: str) -> pd.DataFrame:
    return films.loc[(films[key] != "") & (films[name] != ""), [key, name]]


def _check_one_each(films: pd.DataFrame, key: str, name: str, problems: Problems) -> None:
    pairs = _filled(films, key, name)
    keys = pairs.drop_duplicates()[key]
    for owner, rows in pairs[pairs[key].isin(keys[keys.duplicated()])].groupby(key):
        # A report is a patient's data, and stays out of logs.
        which = "" if name in _TEXTS else f": {' and '.join(rows[name].unique())}"
        text = (
            f"study {owner} has more than one {name}{which}. Keep one, or give each study an id "
            "of its own."
            if key == "study_id"
            else f"patient {owner} is in more than one split{which}. Move all of a patient's "
            "studies to one split."
        )
        problems.add(Severity.ERROR, text, rows.index)


def _spread_over_study(films: pd.DataFrame, name: str) -> "pd.Series[str]":
    pairs = _filled(films, "study_id", name).drop_duplicates()
    values = pairs.drop_duplicates("study_id").set_index("study_id")[name]
    if name == "indication":  # Each film of a study may have been ordered for its own reason.
        several = pairs[pairs["study_id"].duplicated(keep=False)]
        values.update(several.groupby("study_id")[name].agg("; ".join))
    return films["study_id"].map(values).astype("string").fillna("").astype(str)


def _locate(folder: Path, written: str) -> str:
    """Backslashes are Windows' separators. `..` stays, as a folder before it may be a link."""
    return str(folder / os.path.expanduser(written.replace("\\", "/")))  # noqa: PTH111


def _merge_repeats(films: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    here = Path.cwd()
    places = films["path"].map(lambda film: os.path.normpath(os.path.join(here, film)))  # noqa: PTH118
    repeated = places.duplicated(keep=False)
    for _, rows in films[repeated].groupby(places[repeated]):
        film, studies = rows["path"].iloc[0], rows["study_id"].unique()
        views = [view for view in rows["view"].unique() if view]
        if len(studies) > 1 or len(views) > 1:
            how = (
                f"under study {' and '.join(studies)}"
                if len(studies) > 1
                else f"as {' and '.join(views)}"
            )
            text = f"the film {film} is listed more than once, {how}. Keep one row for each film."
            problems.add(Severity.ERROR, text, rows.index)
        else:
            films.loc[rows.index, "view"] = "".join(views)
            problems.add(
                Severity.NOTE, "an earlier row is repeated, and counts once.", rows.index[1:]
            )
    return films[~places.duplicated()]


def parse_manifest(
    path: Path,
    layout: ManifestLayout | None = None,
    label_names: LabelNames | None = None,
    folder: Path | None = None,
) -> ParsedManifest:
    """Read a manifest as a source. Errors are only gathered: call `problems.stop_at_errors`."""
    layout = layout or ManifestLayout()
    rows, problems = inspect_manifest(path, True, layout, folder)
    studies = rows.drop_duplicates("study_id")
    reports = [
        SourceReport(study, patient, str(path), _sections(*texts, parse=layout.parse_sections))
        for study, patient, *texts in studies[
            ["study_id", "patient_id", "report", "impression", "indication"]
        ].to_numpy()
    ]
    has = {name: any(report.content.get(name) for report in reports) for name in SECTIONS}
    usable = rows[rows["view"] != OTHER]
    if len(rows) and usable.empty:
        problems.add(Severity.ERROR, "No film is frontal or lateral. Check the column `view`.")
    found = existing_films(usable, problems)
    # The pixels cannot tell views in a collection of lone films, and nearly all such are frontal.
    alone = ~found["study_id"].duplicated(keep=False)
    views = found["view"].mask(alone & (found["view"] == ""), FRONTAL)
    set_aside = [
        SetAside(study, film, OTHER_VIEW if view == OTHER else MISSING_FILM)
        for study, film, view in rows.drop(found.index)[["study_id", "path", "view"]].to_numpy()
    ]
    bare = set(studies["study_id"][(studies[["report", "impression"]] == "").all(axis=1)])
    labels_only: set[str] = set()
    if 0 < len(bare) < len(studies) and not problems.count(Severity.ERROR):
        reading = layout.encoding, layout.columns
        labels_only = set(
            labels_without_reports(path, bare, label_names or {}, *reading)[0]["study_id"]
        )
    collection = assemble(
        reports,
        map(Film, found["study_id"], found["path"], found["path"], views),
        set_aside,
        expects_findings=has["findings"] or (any(studies["report"]) and not has["impression"]),
        labels_only=labels_only,
    )
    for level, reason in ((Severity.BAD_INPUT, OVER_THE_LIMIT), (Severity.NOTE, NO_FINDINGS)):
        ids = collection.set_aside["study_id"][collection.set_aside["reason"] == reason]
        problems.add(level, f"{reason}.", studies.index[studies["study_id"].isin(ids)])
    warnings = [] if layout.parse_sections else _warn_of_whole_reports(rows, problems)
    splits = studies.loc[studies["split"] != "", ["study_id", "split"]]
    return ParsedManifest(collection, splits, rows, problems, warnings)


def existing_films(rows: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    # Path.is_file raises for a folder that may not be entered.
    exists = rows["path"].map(os.path.isfile).astype(bool)
    if len(rows) and not exists.any():
        problems.add(
            Severity.ERROR,
            f"None of the films exists, such as {Path(rows['path'].iloc[0]).absolute()}. Write "
            "each path in full, or from the manifest's own folder.",
        )
    else:
        for row, film in zip(rows.index[~exists], rows["path"][~exists], strict=True):
            problems.add(Severity.BAD_INPUT, f"{MISSING_FILM}: {film}", [row])
    return rows[exists]


def _sections(report: str, impression: str, indication: str, *, parse: bool) -> dict[str, str]:
    """The columns `impression` and `indication` overrule the report's sections of those names."""
    sections = _read_cell(report, parse=parse)
    if impression:  # It can be signed too, or hold a whole report.
        cell = _read_cell(impression, parse=parse)
        sections["impression"] = cell.get("impression") or cell["findings"]
    return sections | ({"indication": indication} if indication else {})


def _read_cell(text: str, *, parse: bool) -> dict[str, str]:
    if len(text) > MAX_REPORT_CHARACTERS:  # `assemble` sets it aside.
        return {"findings": text}
    return read_report(text) if parse else {"findings": without_header_or_signature(text)}


def _warn_of_whole_reports(rows: pd.DataFrame, problems: Problems) -> list[str]:
    studies = rows.drop_duplicates("study_id")
    reports = studies["report"][studies["report"] != ""]
    whole = reports.index[[is_whole_report(text[:MAX_REPORT_CHARACTERS]) for text in reports]]
    if whole.empty:
        return []
    warning = (
        f"{len(whole)} of {len(reports)} reports have other sections, a header or a signature. "
        "All sections are learnt and scored as the findings. To split them, remove the source's "
        "`parse_sections: false`."
    )
    # Naming all of their rows gives "Rows 2-601", and not 300 separate numbers.
    problems.add(
        Severity.NOTE, warning, rows.index[rows["study_id"].isin(studies["study_id"][whole])]
    )
    return [f"Warning: {warning}"]
