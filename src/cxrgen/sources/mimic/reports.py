"""MIMIC-CXR's reports, from a folder or straight from the zip."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import BROKEN_REPORT, SetAside
from cxrgen.labels.length_limit import MAX_REPORT_CHARACTERS
from cxrgen.sources.collection import (
    MAX_REPORT_BYTES,
    OVER_THE_LIMIT,
    BrokenReportError,
    SourceReport,
)
from cxrgen.sources.folders import walk_files
from cxrgen.sources.mimic.layout import REPORTS_ZIP
from cxrgen.sources.report_sections import split_sections

_REPORT = re.compile(r"(?:^|/)p(\d+)/s(\d+)\.txt$")
_STUDY_FOLDER = re.compile(r"s\d+")
# zipfile raises RuntimeError for passwords and for compression methods that it lacks.
_DAMAGE = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)

Opener = Callable[[str], IO[bytes]]


def read_mimic_reports(place: Path) -> tuple[list[SourceReport], list[SetAside]]:
    if place.is_dir():
        names = sorted(walk_files(place, (".txt",), skip=_STUDY_FOLDER))
        reports, set_aside = _read_all(names, lambda name: Path(name).open("rb"), "")  # noqa: SIM115
    else:
        try:
            with zipfile.ZipFile(place) as zipped:
                reports, set_aside = _read_all(zipped.namelist(), zipped.open, f"{place}/")
        except _DAMAGE as error:
            raise CxrgenError(
                f"{place} is not a whole zip file ({error}). Download {REPORTS_ZIP} again, or "
                "point the source's `reports` setting at the unpacked folder."
            ) from error
    if not reports:
        detail = f" that can be read ({': '.join(set_aside[0][1:])})" if set_aside else ""
        raise CxrgenError(
            f"{place} holds no report{detail}. MIMIC-CXR-JPG has none of its own: point the "
            f"source's `reports` setting at MIMIC-CXR's {REPORTS_ZIP}, or at its unpacked folder."
        )
    return reports, set_aside


def _read_all(
    names: Iterable[str], open_file: Opener, prefix: str
) -> tuple[list[SourceReport], list[SetAside]]:
    reports, set_aside = [], []
    for name in names:
        if match := _REPORT.search(name):
            patient, study = match.groups()
            try:
                sections = split_sections(_read_text(name, open_file))
            except BrokenReportError as error:
                set_aside.append(SetAside(study, prefix + name, str(error)))
            else:
                reports.append(SourceReport(study, patient, prefix + name, sections))
    return reports, set_aside


def _read_text(name: str, open_file: Opener) -> str:
    try:
        with open_file(name) as file:
            content = file.read(MAX_REPORT_BYTES + 1)
        if len(content) > MAX_REPORT_BYTES:
            raise BrokenReportError(OVER_THE_LIMIT)
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BrokenReportError(f"{BROKEN_REPORT}: it is not UTF-8 text") from error
    except _DAMAGE as error:
        raise BrokenReportError(f"{BROKEN_REPORT}: {error}") from error
    if len(text) > MAX_REPORT_CHARACTERS:
        raise BrokenReportError(OVER_THE_LIMIT)
    # What a download that was cut off leaves behind.
    if not text or "\0" in text:
        raise BrokenReportError(f"{BROKEN_REPORT}: it is empty, or not text")
    return text
