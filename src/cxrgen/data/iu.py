"""The IU X-Ray collection: one XML report per study, and films named by image id."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from cxrgen.data.image_names import IMAGE_SUFFIXES, image_key
from cxrgen.data.schemas import FILMS, SET_ASIDE, STUDIES
from cxrgen.errors import CxrgenError

SECTIONS = ("findings", "impression", "indication", "comparison")


@dataclass(frozen=True)
class ParsedCollection:
    studies: pd.DataFrame
    films: pd.DataFrame
    set_aside: pd.DataFrame


@dataclass(frozen=True)
class _Report:
    path: Path
    study_id: str
    content: dict[str, str | list[str]]
    image_ids: list[str]


class _BrokenReportError(Exception):
    """The reason why a file is set aside."""


def parse_collection(reports: Path, images: Path) -> ParsedCollection:
    """Read both folders, to any depth. Studies come in the order of their numbers, films by id."""
    parsed, set_aside = _read_reports(reports)
    _refuse_duplicates(parsed)
    image_files = _index_images(images)
    films = []
    for report in parsed:
        for image_id in report.image_ids:
            if path := image_files.get(image_key(image_id)):
                films.append((report.study_id, image_id, str(path)))
            else:
                set_aside.append((report.study_id, image_id, "image file not found"))
    if not films:
        example = next((image_id for report in parsed for image_id in report.image_ids), None)
        raise CxrgenError(
            f"{images} holds none of the films that the reports name"
            + (f", such as {example}.png" if example else "")
            + ". Point the source's `images` setting at the images of these reports."
        )
    studies = [
        {"study_id": report.study_id, "patient_id": report.study_id, **report.content}
        for report in parsed
    ]
    return ParsedCollection(
        studies=pd.DataFrame(studies, columns=list(STUDIES.columns)),
        films=pd.DataFrame(films, columns=list(FILMS.columns)),
        set_aside=pd.DataFrame(set_aside, columns=list(SET_ASIDE.columns)),
    )


def _find_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Hidden files and folders are what macOS and notebooks leave behind, never data."""
    if not folder.is_dir():
        raise CxrgenError(f"{folder} is not a folder. Check the source's paths.")
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [
            Path(parent, name)
            for name in names
            if name.lower().endswith(suffixes) and not name.startswith(".")
        ]
    return sorted(found)


def _index_images(folder: Path) -> dict[str, Path]:
    """Of several copies of a film, the lossless one wins, then the first by path."""
    index: dict[str, Path] = {}
    for path in sorted(_find_files(folder, IMAGE_SUFFIXES), key=lambda p: p.suffix != ".png"):
        index.setdefault(image_key(path.name), path)
    return index


def _read_reports(folder: Path) -> tuple[list[_Report], list[tuple[str | None, str, str]]]:
    reports = []
    set_aside: list[tuple[str | None, str, str]] = []
    for path in _find_files(folder, (".xml",)):
        try:
            reports.append(_read_report(path))
        except _BrokenReportError as error:
            set_aside.append((None, str(path), str(error)))
    if not reports:
        detail = (
            f"no readable report ({': '.join(set_aside[0][1:])})" if set_aside else "no XML file"
        )
        raise CxrgenError(
            f"{folder} holds {detail}. Point the source's `reports` setting at "
            "NLMCXR_reports.tgz or its unpacked folder."
        )
    return sorted(reports, key=lambda report: _natural_order(report.study_id)), set_aside


def _natural_order(study_id: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), study_id), study_id


def _read_report(path: Path) -> _Report:
    try:
        root = ElementTree.parse(path).getroot()
    # An encoding that the XML parser lacks is a LookupError or a ValueError.
    except (ElementTree.ParseError, OSError, LookupError, ValueError) as error:
        raise _BrokenReportError(f"unreadable XML: {error}") from error
    study_ids = _ids(root, "uId")
    if len(study_ids) != 1:
        raise _BrokenReportError("not a report: it needs one uId element with an id")
    labelled = [(node.get("Label", "").lower(), _text(node)) for node in root.iter("AbstractText")]
    content: dict[str, str | list[str]] = {
        section: " ".join(text for label, text in labelled if label == section and text)
        for section in SECTIONS
    }
    for kind in ("major", "automatic"):
        content[f"mesh_{kind}"] = list(filter(None, map(_text, root.iterfind(f"MeSH/{kind}"))))
    return _Report(path, study_ids[0], content, _ids(root, "parentImage"))


def _ids(root: ElementTree.Element, tag: str) -> list[str]:
    return sorted({node.get("id", "").strip() for node in root.iterfind(tag)} - {""})


def _text(node: ElementTree.Element) -> str:
    return "".join(node.itertext()).strip()


def _refuse_duplicates(reports: list[_Report]) -> None:
    """A study or film that is there twice could end up in both the training and the test split."""
    owners: dict[tuple[str, str], _Report] = {}
    for report in reports:
        for kind, name in [("study", report.study_id), *(("image", i) for i in report.image_ids)]:
            owner = owners.setdefault((kind, name), report)
            if owner is not report:
                raise CxrgenError(
                    f"{owner.path} and {report.path} both have the {kind} id {name}. "
                    "Remove one of them, or correct the id."
                )
