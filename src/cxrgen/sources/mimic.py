"""MIMIC-CXR and MIMIC-CXR-JPG as PhysioNet lays them out, whole or in part."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from cxrgen.artifacts.table_formats import read_table
from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import BROKEN_FILM, BROKEN_REPORT, UNLISTED_FILM, SetAside
from cxrgen.images.image_names import IMAGE_SUFFIXES
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening.headers import stated_view
from cxrgen.images.view_names import OTHER_VIEW
from cxrgen.labels.sections import MAX_REPORT_CHARACTERS
from cxrgen.runtime.digests import digest
from cxrgen.sources.archives import Opener, open_archive, walk_files
from cxrgen.sources.collection import (
    OVER_THE_LIMIT,
    BrokenReportError,
    Film,
    ParsedCollection,
    SourceReport,
    assemble,
    read_report_file,
    refuse_duplicates,
)
from cxrgen.sources.report_sections import split_sections

TREE, REPORTS_ZIP = "files", "mimic-cxr-reports.zip"
METADATA, LABELS, SPLIT = "metadata", "chexpert", "split"
# Neither is a fault: few people download everything.
NO_FILM, NO_REPORT = "film not downloaded", "report not downloaded"

_REPORT = re.compile(r"(?:^|/)p(\d+)/s(\d+)\.txt$")
_STUDY_FOLDER = re.compile(r"s\d+")
_FILM = re.compile(r"/p(\d+)/s(\d+)/([^/.]+)(?:\.\w+)+$")
_GZIPPED = tuple(f"{suffix}.gz" for suffix in IMAGE_SUFFIXES)
_VIEW_CODE = "ViewCodeSequence_CodeMeaning"
VIEW_NAMES = {
    **dict.fromkeys(("frontal", "pa", "ap", "posteroanterior", "anteroposterior"), FRONTAL),
    **dict.fromkeys(("lateral", "lat", "ll", "rl", "leftlateral", "rightlateral"), LATERAL),
}


def find_table(folder: Path, kind: str) -> Path | None:
    """The newest version of one of PhysioNet's tables, gzipped or not."""
    found = (
        sorted(folder.glob(f"mimic-cxr-*-{kind}{suffix}"), reverse=True)
        for suffix in (".csv", ".csv.gz")
    )
    return next((paths[0] for paths in found if paths), None)


def require_table(folder: Path, kind: str) -> Path:
    if (path := find_table(folder, kind)) is None:
        raise CxrgenError(
            f"{folder} has no mimic-cxr-2.0.0-{kind}.csv.gz. Download it from MIMIC-CXR-JPG, or "
            "point the source's `tables` setting at the folder that has it."
        )
    return path


def locate_reports(given: Path) -> Path:
    """Prefer a folder's zip of reports, which is complete and quicker to read."""
    return given / REPORTS_ZIP if (given / REPORTS_ZIP).is_file() else given


def outline_digest(*places: Path) -> str:
    """A digest that walks no tree: the time of a folder such as files/p10 shows a new patient."""
    paths = [
        path
        for place in places
        for path in (
            [place] if place.is_file() else [*place.glob("p??"), *place.glob(f"{TREE}/p??")]
        )
    ]
    return digest([(str(path), path.stat().st_mtime_ns) for path in sorted(paths)])


def parse_mimic(root: Path, reports: Path, tables: Path) -> ParsedCollection:
    """Views come from the metadata table, or from the headers of DICOM films if there is none."""
    films, patients = _find_films(root)
    needs_table = not all(film.path.endswith(".dcm") for film in films)
    metadata = (require_table if needs_table else find_table)(tables, METADATA)
    listed = _read_metadata(metadata) if metadata else None
    parsed, set_aside = _read_reports(reports)

    with_report = {report.study_id for report in parsed}
    if with_report.isdisjoint(patients):
        raise CxrgenError(
            f"No study has both a film in {root} and a report in {reports}. Check the source's "
            "`root` and `reports` settings."
        )
    for report in parsed:
        if patients.get(report.study_id, report.patient_id) != report.patient_id:
            raise CxrgenError(
                f"{report.file} is of patient {report.patient_id}, but {root} has that study's "
                f"films under patient {patients[report.study_id]}. Remove the wrong one."
            )
    unreported = patients.keys() - with_report - {item.study_id for item in set_aside}
    set_aside += [SetAside(study, f"s{study}.txt", NO_REPORT) for study in sorted(unreported)]
    present = {film.image_id for film in films}
    set_aside += [
        SetAside(study, image_id, NO_FILM)
        for image_id, (study, _) in (listed or {}).items()
        if image_id not in present
    ]
    accounted = patients.keys() | {study for study, _ in (listed or {}).values()}
    set_aside += [
        SetAside(report.study_id, f"s{report.study_id}/", NO_FILM)
        for report in parsed
        if report.study_id not in accounted
    ]
    viewed, unviewed = _give_views((f for f in films if f.study_id in with_report), listed)
    return assemble(parsed, viewed, set_aside + unviewed)


def _read_reports(place: Path) -> tuple[list[SourceReport], list[SetAside]]:
    if place.is_dir():
        paths = sorted(walk_files(place, (".txt",), skip=_STUDY_FOLDER))
        reports, set_aside = _read_files(zip(paths, paths, strict=True))
    else:
        with open_archive(place) as members:
            reports, set_aside = _read_files((f"{place}/{name}", file) for name, file in members)
    if not reports:
        detail = f" that can be read ({': '.join(set_aside[0][1:])})" if set_aside else ""
        raise CxrgenError(
            f"{place} holds no report{detail}. MIMIC-CXR-JPG has none of its own: point the "
            f"source's `reports` setting at MIMIC-CXR's {REPORTS_ZIP}, or at its unpacked folder."
        )
    return reports, set_aside


def _read_files(
    files: Iterable[tuple[str, str | Opener]],
) -> tuple[list[SourceReport], list[SetAside]]:
    reports, set_aside = [], []
    for name, file in files:
        if match := _REPORT.search(name):
            patient, study = match.groups()
            try:
                text = _decode(read_report_file(file, BROKEN_REPORT))
                reports.append(SourceReport(study, patient, name, split_sections(text)))
            except BrokenReportError as error:
                set_aside.append(SetAside(study, name, str(error)))
    return reports, set_aside


def _decode(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BrokenReportError(f"{BROKEN_REPORT}: it is not UTF-8 text") from error
    if len(text) > MAX_REPORT_CHARACTERS:
        raise BrokenReportError(OVER_THE_LIMIT)
    if not text or "\0" in text:  # A download that was cut off leaves such files.
        raise BrokenReportError(f"{BROKEN_REPORT}: it is empty, or not text")
    return text


def _find_films(root: Path) -> tuple[list[Film], dict[str, str]]:
    """The films, and each study's patient. A JPEG is preferred to its slower DICOM twin."""
    films: dict[tuple[str, str], Film] = {}
    patients: dict[str, str] = {}
    paths = walk_files(root / TREE, IMAGE_SUFFIXES + _GZIPPED) if (root / TREE).is_dir() else ()
    for path in sorted(paths, key=lambda path: (_is_gzipped(path), path.endswith(".dcm"), path)):
        if match := _FILM.search(path):
            patient, study, image_id = match.groups()
            films.setdefault((study, image_id), Film(study, image_id, path))
            if patients.setdefault(study, patient) != patient:
                raise CxrgenError(
                    f"{root} has the study id {study} under both patient {patients[study]} and "
                    f"patient {patient}. Remove one of them, or correct the id."
                )
    if not films:
        raise CxrgenError(
            f"{root} holds no film such as {TREE}/p10/pPATIENT/sSTUDY/FILM.jpg or .dcm. Point the "
            f"source's `root` setting at the folder that has {TREE}/ in it."
        )
    if gzipped := [film.path for film in films.values() if _is_gzipped(film.path)]:
        raise CxrgenError(
            f"{root} has {len(gzipped)} films that are gzipped, such as {gzipped[0]}, and these "
            f"cannot be read. Unpack them, as with `gunzip -r {root / TREE}`."
        )
    refuse_duplicates("image", ((film.image_id, film.path) for film in films.values()))
    return list(films.values()), patients


def _is_gzipped(path: str) -> bool:
    return path.lower().endswith(_GZIPPED)


def _read_metadata(path: Path) -> dict[str, tuple[str, str]]:
    """Each film's study and stated view: its view position, or else its view code."""
    columns = ["dicom_id", "study_id", "ViewPosition"]
    table = read_table(path, columns, optional=[_VIEW_CODE])
    table = table.reindex(columns=[*columns, _VIEW_CODE], fill_value="")
    image_ids, studies, positions, codes = (table[name].str.strip() for name in table.columns)
    refuse_duplicates("image", ((image_id, str(path)) for image_id in image_ids))
    views = positions.where(positions != "", codes)
    return dict(zip(image_ids, zip(studies, views, strict=True), strict=True))


def _give_views(
    films: Iterable[Film], listed: Mapping[str, tuple[str, str]] | None
) -> tuple[list[Film], list[SetAside]]:
    viewed, set_aside = [], []
    for film in films:
        if listed is not None and film.image_id not in listed:
            set_aside.append(SetAside(film.study_id, film.path, UNLISTED_FILM))
            continue
        stated = stated_view(Path(film.path)) if listed is None else listed[film.image_id][1]
        if stated is None:
            reason = f"{BROKEN_FILM}: its DICOM header cannot be read"
            set_aside.append(SetAside(film.study_id, film.path, reason))
        elif view := VIEW_NAMES.get(re.sub(r"[\s_-]", "", stated).lower()):
            viewed.append(film._replace(given_view=view))
        else:
            reason = f"{OTHER_VIEW}: {stated or 'no view is stated'}"
            set_aside.append(SetAside(film.study_id, film.path, reason))
    return viewed, set_aside
