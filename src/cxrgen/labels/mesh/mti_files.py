"""Parses the output of NLM's Medical Text Indexer, and gives each study its saved terms."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

from cxrgen.errors import CxrgenError
from cxrgen.labels.study_ids import StudyIds

logger = logging.getLogger(__name__)

SUFFIXES = (".txt", ".out")
_FIELDS = 8
_NOISE = ("NOT DONE LOOP", "<< EOT >>")
_FAILED_ITEM = re.compile(r"\[\s*\d+\s*\]\s*:.*\bERROR\b")
_PREFERRED_HEADING = re.compile(r'"([^"]+)"')
_ENTRY_TERM = "ET"
_HEADING_TYPES = ("MH", "HM", "CT", _ENTRY_TERM)
# Subheadings and supplementary concepts.
_OTHER_TYPES = ("SH", "NM")


class MtiFormatError(ValueError):
    """Its message names the line but never quotes it, since a server may have sent anything."""


@dataclass(frozen=True)
class MtiOutput:
    headings: dict[str, set[str]]  # By the id in the first field.
    failed_items: int


def parse_mti_output(text: str) -> MtiOutput:
    """Each line has one term, in fields that are separated by bars."""
    headings: dict[str, set[str]] = {}
    failed_items = 0
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith(_NOISE):
            continue
        fields = [field.strip() for field in line.split("|")]
        if len(fields) >= _FIELDS and fields[4] in _HEADING_TYPES + _OTHER_TYPES:
            found = headings.setdefault(fields[0], set())
            if fields[4] in _HEADING_TYPES:
                found.add(_heading(fields, number))
        elif _FAILED_ITEM.search(line):
            failed_items += 1
        else:
            raise MtiFormatError(f"line {number} is not id|term|CUI|score|type|notes|place|paths")
    return MtiOutput(headings, failed_items)


def _heading(fields: list[str], number: int) -> str:
    """An entry term is mapped back to its heading, or Lung and Lungs would be two labels."""
    heading = fields[1].removeprefix("*")
    if fields[4] == _ENTRY_TERM:
        preferred = _PREFERRED_HEADING.search(fields[5])
        heading = preferred[1] if preferred else ""
    if not heading:
        raise MtiFormatError(f"line {number} names no heading")
    return heading


def import_mti_files(location: Path, study_ids: list[str]) -> list[list[str]]:
    """The headings of each study, from one file or from a folder of any depth."""
    known = StudyIds(study_ids)
    found: dict[str, tuple[Path, set[str]]] = {}
    failed_items = 0
    for path in _find_files(location):
        output = _read(path)
        failed_items += output.failed_items
        for study_id, headings in _owners(path, output, known):
            first_path, first_headings = found.setdefault(study_id, (path, headings))
            if headings != first_headings:
                raise CxrgenError(
                    f"{first_path} and {path} give {study_id} different terms. Keep one of them."
                )
    if not any(headings for _, headings in found.values()):
        raise CxrgenError(
            f"{location} has no MTI terms for any of the source's studies. Name each file after "
            f"its study, as in {known.example}.txt, or start each line with the study's id."
        )
    logger.info("%s has MTI output for %d of %d studies.", location, len(found), len(study_ids))
    if failed_items:
        logger.warning("Warning: it records %d items on which MTI failed.", failed_items)
    if missing := len(study_ids) - len(found):
        logger.warning(
            "Warning: %d studies have no terms. A cohort leaves them out, unless its "
            "selection.require_labels is false: then they count as having none.",
            missing,
        )
    return [sorted(found[study_id][1]) if study_id in found else [] for study_id in study_ids]


def _find_files(location: Path) -> list[Path]:
    if not location.is_dir():
        return [location]
    return sorted(
        path
        for path in location.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(location).parts)
    )


def _read(path: Path) -> MtiOutput:
    try:
        return parse_mti_output(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, MtiFormatError) as error:
        raise CxrgenError(
            f"{path} cannot be read as MTI output: {error}. Save the output of "
            "`MTI -opt1L_DCMS` as UTF-8 text, and keep other text files out of its folder."
        ) from error


def _owners(path: Path, output: MtiOutput, known: StudyIds) -> list[tuple[str, set[str]]]:
    """The studies that a file has terms for: the one in its name, or those in its lines' ids."""
    named = known.find(path.stem)
    # MTI writes zeros where it was sent no id.
    by_id = [
        (known.find(item) if item.strip("0") else None, headings)
        for item, headings in output.headings.items()
    ]
    if named is None or len(by_id) > 1:
        return [(owner, headings) for owner, headings in by_id if owner]
    owner, headings = by_id[0] if by_id else (None, set[str]())
    if owner not in (None, named):
        raise CxrgenError(
            f"{path} is named after the study {named}, but its lines have the id of {owner}. "
            "Rename the file, or correct the ids."
        )
    return [(named, headings)]
