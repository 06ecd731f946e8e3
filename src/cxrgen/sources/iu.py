"""The IU X-Ray collection, in its official editions or Kaggle's: films are named by image id."""

import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from cxrgen.artifacts.table_formats import read_table
from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import BROKEN_XML, MISSING_FILM, NOT_A_REPORT, SetAside
from cxrgen.images.image_names import IMAGE_SUFFIXES, KAGGLE_REPORTS, KAGGLE_VIEWS, image_key
from cxrgen.images.view_names import read_views_file
from cxrgen.sources.archives import find_files
from cxrgen.sources.collection import (
    BrokenReportError,
    Film,
    ParsedCollection,
    SourceReport,
    assemble,
    read_report_file,
    refuse_duplicates,
)
from cxrgen.sources.schemas import SECTIONS

# The reports, the films that they name, and what is unreadable. A film's `path` is still that of
# the report or table that names it.
Found = tuple[list[SourceReport], list[Film], list[SetAside]]

_UID = re.compile(r"(?:cxr)?(\d+)", re.IGNORECASE)


def parse_collection(reports: Path, images: Path) -> ParsedCollection:
    """Folders are read to any depth. `reports` can also be the Kaggle edition's table."""
    image_files = _index_images(images)
    parsed, named, set_aside = _read_reports(reports, image_files)
    refuse_duplicates("study", ((report.study_id, report.file) for report in parsed))
    refuse_duplicates("image", ((film.image_id, film.path) for film in named))
    films = []
    for film in named:
        if path := image_files.get(image_key(film.image_id)):
            films.append(film._replace(path=str(path)))
        else:
            set_aside.append(SetAside(film.study_id, film.image_id, MISSING_FILM))
    if not films:
        raise CxrgenError(
            f"{images} holds none of the films that the reports name"
            + (f", such as {named[0].image_id}.png" if named else "")
            + ". Point the source's `images` setting at the images of these reports."
        )
    return assemble(parsed, films, set_aside)


def _index_images(folder: Path) -> dict[str, Path]:
    """Of several copies of a film, the PNG wins, then the first by path."""
    index: dict[str, Path] = {}
    for path in sorted(find_files(folder, IMAGE_SUFFIXES), key=lambda p: p.suffix != ".png"):
        index.setdefault(image_key(path.name), path)
    return index


def _read_reports(place: Path, image_keys: Iterable[str]) -> Found:
    if place.is_file():
        reports, films, set_aside = _read_kaggle_reports(place, image_keys)
    else:
        reports, films, set_aside = read_xml_reports(find_files(place, (".xml",)))
        if tables := find_files(place, (KAGGLE_REPORTS,)):
            if reports:
                raise CxrgenError(
                    f"{place} holds two editions' reports: {tables[0]}, and XML such as "
                    f"{reports[0].file}. Point the source's `reports` setting at that table, or "
                    "at a folder with only one of the two."
                )
            reports, films, set_aside = _read_kaggle_reports(tables[0], image_keys)
    if not reports:
        detail = f"no readable report ({': '.join(set_aside[0][1:])})" if set_aside else "no report"
        raise CxrgenError(
            f"{place} holds {detail}. Point the source's `reports` setting at "
            f"NLMCXR_reports.tgz, its unpacked folder, or the Kaggle edition's {KAGGLE_REPORTS}."
        )
    return reports, films, set_aside


def read_xml_reports(files: Iterable[Path]) -> Found:
    """The official edition, which has one XML file for each study."""
    reports, films, set_aside = [], [], []
    for file in map(str, files):
        try:
            report, image_ids = _read_xml(file)
        except BrokenReportError as error:
            set_aside.append(SetAside(None, file, str(error)))
        else:
            reports.append(report)
            films += [Film(report.study_id, image_id, file) for image_id in image_ids]
    return reports, films, set_aside


def _read_xml(file: str) -> tuple[SourceReport, list[str]]:
    try:
        root = ElementTree.fromstring(read_report_file(file, BROKEN_XML))
    # An encoding that the XML parser lacks is a LookupError or a ValueError.
    except (ElementTree.ParseError, LookupError, ValueError) as error:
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
    return SourceReport(study_ids[0], study_ids[0], file, content), _ids(root, "parentImage")


def _ids(root: ElementTree.Element, tag: str) -> list[str]:
    return sorted({node.get("id", "").strip() for node in root.iterfind(tag)} - {""})


def _text(node: ElementTree.Element) -> str:
    return "".join(node.itertext()).strip()


def _read_kaggle_reports(path: Path, image_keys: Iterable[str]) -> Found:
    """The table of views beside the reports lists the films. A name starts with its study's uid."""
    table = read_table(path, ["uid", "findings"], optional=[*SECTIONS, "MeSH"])
    reports, set_aside = [], []
    for number, row in enumerate(table.to_dict("records"), start=1):
        if uid := _UID.fullmatch(row["uid"].strip()):
            content = {section: row.get(section, "").strip() for section in SECTIONS}
            content["mesh_major"] = [*filter(None, map(str.strip, row.get("MeSH", "").split(";")))]
            reports.append(SourceReport(f"CXR{uid[1]}", f"CXR{uid[1]}", str(path), content))
        else:
            cause = f"the uid of row {number} below the header is not a number"
            set_aside.append(SetAside(None, str(path), f"{NOT_A_REPORT}: {cause}"))

    views_file = path.with_name(KAGGLE_VIEWS)
    views = read_views_file(views_file) if views_file.is_file() else dict.fromkeys(image_keys, "")
    films = [
        Film(f"CXR{key.partition('_')[0]}", f"CXR{key.upper()}", str(path), view)
        for key, view in views.items()
    ]
    studies = {report.study_id for report in reports}
    return reports, [film for film in films if film.study_id in studies], set_aside
