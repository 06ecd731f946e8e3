"""Give each study its terms from saved MTI output."""

import logging
from pathlib import Path

from cxrgen.errors import CxrgenError
from cxrgen.labels.mesh.mti_output import MtiFormatError, MtiOutput, parse_mti_output
from cxrgen.labels.study_ids import StudyIds

logger = logging.getLogger(__name__)

SUFFIXES = (".txt", ".out")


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
    """A file named after a study is that study's. In any other, each line's id decides."""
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
