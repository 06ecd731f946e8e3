"""IU X-Ray's official reports: one XML file for each study."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from cxrgen.images.bad_input import BROKEN_XML, NOT_A_REPORT, SetAside
from cxrgen.sources.collection import (
    MAX_REPORT_BYTES,
    OVER_THE_LIMIT,
    BrokenReportError,
    Film,
    SourceReport,
)
from cxrgen.sources.schemas import SECTIONS


def read_xml_reports(
    files: Iterable[Path],
) -> tuple[list[SourceReport], list[Film], list[SetAside]]:
    """A film's `path` is the report that names it."""
    reports, films, set_aside = [], [], []
    for path in files:
        try:
            report, image_ids = _read_report(path)
        except BrokenReportError as error:
            set_aside.append(SetAside(None, str(path), str(error)))
        else:
            reports.append(report)
            films += [Film(report.study_id, image_id, report.file) for image_id in image_ids]
    return reports, films, set_aside


def _read_report(path: Path) -> tuple[SourceReport, list[str]]:
    try:
        if path.stat().st_size > MAX_REPORT_BYTES:
            raise BrokenReportError(OVER_THE_LIMIT)
        root = ElementTree.parse(path).getroot()
    # An encoding that the XML parser lacks is a LookupError or a ValueError.
    except (ElementTree.ParseError, OSError, LookupError, ValueError) as error:
        raise BrokenReportError(f"{BROKEN_XML}: {error}") from error
    study_ids = _ids(root, "uId")
    if len(study_ids) != 1:
        raise BrokenReportError(f"{NOT_A_REPORT}: it needs one uId element with an id")
    labelled = [(node.get("Label", "").lower(), _text(node)) for node in root.iter("AbstractText")]
    content: dict[str, str | list[str]] = {
        section: " ".join(text for label, text in labelled if label == section and text)
        for section in SECTIONS
    }
    for kind in ("major", "automatic"):
        content[f"mesh_{kind}"] = list(filter(None, map(_text, root.iterfind(f"MeSH/{kind}"))))
    return SourceReport(study_ids[0], study_ids[0], str(path), content), _ids(root, "parentImage")


def _ids(root: ElementTree.Element, tag: str) -> list[str]:
    return sorted({node.get("id", "").strip() for node in root.iterfind(tag)} - {""})


def _text(node: ElementTree.Element) -> str:
    return "".join(node.itertext()).strip()
