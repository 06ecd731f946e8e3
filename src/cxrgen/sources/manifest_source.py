"""A manifest as a collection to train or test on."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.images.bad_input import MISSING_FILM, NO_FINDINGS, SetAside
from cxrgen.images.schemas import FRONTAL
from cxrgen.images.views.view_names import OTHER, OTHER_VIEW
from cxrgen.labels.length_limit import MAX_REPORT_CHARACTERS
from cxrgen.sources.collection import OVER_THE_LIMIT, Film, ParsedCollection, SourceReport, assemble
from cxrgen.sources.manifest import inspect_manifest
from cxrgen.sources.problems import Problems, Severity
from cxrgen.sources.schemas import SECTIONS
from cxrgen.sources.settings import ManifestLayout
from cxrgen.sources.whole_reports import is_whole_report, read_report, without_header_or_signature


@dataclass(frozen=True)
class ParsedManifest:
    collection: ParsedCollection
    splits: pd.DataFrame  # The split of each study that has one.
    rows: pd.DataFrame  # As `inspect_manifest` gives them.
    problems: Problems
    warnings: list[str]  # The tables of its cohorts show these.


def parse_manifest(path: Path, layout: ManifestLayout | None = None) -> ParsedManifest:
    """It goes on past errors, to find the rest. Call `problems.stop_at_errors` before using it."""
    layout = layout or ManifestLayout()
    rows, problems = inspect_manifest(path, True, layout)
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
    collection = assemble(
        reports,
        map(Film, found["study_id"], found["path"], found["path"], views),
        set_aside,
        expects_findings=has["findings"] or (any(studies["report"]) and not has["impression"]),
    )
    for level, reason in ((Severity.BAD_INPUT, OVER_THE_LIMIT), (Severity.NOTE, NO_FINDINGS)):
        ids = collection.set_aside["study_id"][collection.set_aside["reason"] == reason]
        problems.add_for_rows(level, f"{reason}.", studies.index[studies["study_id"].isin(ids)])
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
    sections = _read(report, parse=parse)
    if impression:  # It can be signed too, or hold a whole report.
        cell = _read(impression, parse=parse)
        sections["impression"] = cell.get("impression") or cell["findings"]
    return sections | ({"indication": indication} if indication else {})


def _read(text: str, *, parse: bool) -> dict[str, str]:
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
