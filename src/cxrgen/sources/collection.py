"""What every reader does with the reports and films that it found."""

import logging
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import (
    BAD_FILMS,
    BAD_REPORTS,
    NO_FINDINGS,
    TOO_LONG,
    Limit,
    SetAside,
    of_kinds,
    summarize,
)
from cxrgen.images.schemas import FILMS, SET_ASIDE
from cxrgen.labels.sections import MAX_REPORT_CHARACTERS
from cxrgen.sources.archives import READ_ERRORS, Opener
from cxrgen.sources.schemas import SECTIONS, STUDIES

logger = logging.getLogger(__name__)

# No more of a file is read. This leaves room for markup, and for four bytes a character.
MAX_REPORT_BYTES = 20 * MAX_REPORT_CHARACTERS
OVER_THE_LIMIT = f"{TOO_LONG}: the limit is {MAX_REPORT_CHARACTERS:,} characters"

_NOTHING: dict[str, str | list[str]] = {
    **dict.fromkeys(SECTIONS, ""),
    "mesh_major": [],
    "mesh_automatic": [],
}


class BrokenReportError(Exception):
    """The reason why a report is set aside."""


class SourceReport(NamedTuple):
    study_id: str
    patient_id: str
    file: str
    content: Mapping[str, str | list[str]]  # Its sections and MeSH codes, named as in STUDIES.


class Film(NamedTuple):
    study_id: str
    image_id: str
    path: str
    given_view: str = ""


@dataclass(frozen=True)
class ParsedCollection:
    studies: pd.DataFrame
    films: pd.DataFrame
    set_aside: pd.DataFrame

    def check(self, bad: Limit, without_findings: Limit) -> None:
        """Count what was set aside in the log, and stop if it is too much."""
        studies, films, set_aside = len(self.studies), len(self.films), self.set_aside
        logger.info("%d studies and %d films. Set aside: %s.", studies, films, summarize(set_aside))
        bad_reports, bad_films = of_kinds(set_aside, BAD_REPORTS), of_kinds(set_aside, BAD_FILMS)
        bad.check(bad_reports, studies + len(bad_reports), "reports")
        bad.check(bad_films, films + len(bad_films), "films")
        without_findings.check(of_kinds(set_aside, (NO_FINDINGS,)), studies, "reports")

    def write(self, studies: str, films: str, set_aside: str, notes: Sequence[str] = ()) -> None:
        STUDIES.write(self.studies, Path(studies), notes)
        FILMS.write(self.films, Path(films))
        SET_ASIDE.write(self.set_aside, Path(set_aside))


def read_report_file(file: str | Opener, kind_of_fault: str) -> bytes:
    """The bytes of a report, at a path or in an archive. A fault raises BrokenReportError."""
    try:
        with Path(file).open("rb") if isinstance(file, str) else file() as stream:
            content = stream.read(MAX_REPORT_BYTES + 1)
    except READ_ERRORS as error:
        raise BrokenReportError(f"{kind_of_fault}: {error}") from error
    if len(content) > MAX_REPORT_BYTES:
        raise BrokenReportError(OVER_THE_LIMIT)
    return content


def assemble(
    reports: Iterable[SourceReport],
    films: Iterable[Film],
    set_aside: Iterable[SetAside],
    expects_findings: bool = True,
    labels_only: Container[str] = (),
) -> ParsedCollection:
    """Studies come in the order of their numbers, and films by id, however they were found.

    A study without findings is listed as set aside, and stays for a cohort's funnel to count.
    That does not apply to a collection that has only labels, or only impressions, nor to the
    studies in `labels_only`.
    """
    reports = sorted(reports, key=lambda report: natural_order(report.study_id))
    refuse_duplicates("study", ((report.study_id, report.file) for report in reports))
    studies, set_aside = [], list(set_aside)
    for study_id, patient_id, file, content in reports:
        study = {"study_id": study_id, "patient_id": patient_id, **_NOTHING, **content}
        if sum(len(study[section]) for section in SECTIONS) > MAX_REPORT_CHARACTERS:
            set_aside.append(SetAside(study_id, file, OVER_THE_LIMIT))
            continue
        if expects_findings and not study["findings"] and study_id not in labels_only:
            set_aside.append(SetAside(study_id, file, NO_FINDINGS))
        studies.append(study)
    places = {study["study_id"]: place for place, study in enumerate(studies)}
    films = sorted(
        (film for film in films if film.study_id in places),
        key=lambda film: (places[film.study_id], film.image_id),
    )
    return ParsedCollection(
        studies=pd.DataFrame(studies, columns=list(STUDIES.columns)),
        films=pd.DataFrame(films, columns=list(FILMS.columns)),
        set_aside=pd.DataFrame(set_aside, columns=list(SET_ASIDE.columns)),
    )


def refuse_duplicates(kind: str, ids_and_files: Iterable[tuple[str, str]]) -> None:
    """A study or film that is there twice could end up in both the training and the test split."""
    files: dict[str, str] = {}
    for name, file in ids_and_files:
        if name in files:
            where = f"{files[name]} and {file} both" if files[name] != file else f"{file}: two rows"
            raise CxrgenError(
                f"{where} have the {kind} id {name}. Remove one of them, or correct the id."
            )
        files[name] = file


def natural_order(study_id: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), study_id), study_id
