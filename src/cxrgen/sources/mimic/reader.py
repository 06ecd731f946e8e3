"""MIMIC-CXR and MIMIC-CXR-JPG as PhysioNet lays them out, whole or in part."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from cxrgen.artifacts.user_tables import read_user_table
from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import BROKEN_FILM, UNLISTED_FILM, SetAside
from cxrgen.images.image_names import IMAGE_SUFFIXES
from cxrgen.images.views.dicom_views import stated_views
from cxrgen.images.views.view_names import OTHER_VIEW
from cxrgen.images.views.views_file import view_named
from cxrgen.sources.collection import Film, ParsedCollection, assemble, refuse_duplicates
from cxrgen.sources.folders import walk_files
from cxrgen.sources.mimic.layout import METADATA, TREE, find_table, require_table
from cxrgen.sources.mimic.reports import read_mimic_reports

# Neither is a fault: few people download everything.
NO_FILM, NO_REPORT = "film not downloaded", "report not downloaded"

_FILM = re.compile(r"/p(\d+)/s(\d+)/([^/.]+)(?:\.\w+)+$")
_GZIPPED = tuple(f"{suffix}.gz" for suffix in IMAGE_SUFFIXES)
_VIEW_CODE = "ViewCodeSequence_CodeMeaning"


def parse_mimic(root: Path, reports: Path, tables: Path) -> ParsedCollection:
    """Views come from the metadata table, or from the headers of DICOM films if there is none."""
    films, patients = _find_films(root)
    needs_table = not all(film.path.endswith(".dcm") for film in films)
    metadata = (require_table if needs_table else find_table)(tables, METADATA)
    listed = _read_metadata(metadata) if metadata else None
    parsed, set_aside = read_mimic_reports(reports)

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
        for image_id, (study, *_) in (listed or {}).items()
        if image_id not in present
    ]
    accounted = patients.keys() | {study for study, *_ in (listed or {}).values()}
    set_aside += [
        SetAside(report.study_id, f"s{report.study_id}/", NO_FILM)
        for report in parsed
        if report.study_id not in accounted
    ]
    viewed, unviewed = _give_views((f for f in films if f.study_id in with_report), listed)
    return assemble(parsed, viewed, set_aside + unviewed)


def _find_films(root: Path) -> tuple[list[Film], dict[str, str]]:
    """And each study's patient. Of a film in both formats the JPEG is taken, being quicker."""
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


def _read_metadata(path: Path) -> dict[str, tuple[str, str, str]]:
    """By film: its study, view position and view code."""
    columns = ["dicom_id", "study_id", "ViewPosition"]
    table = read_user_table(path, columns, optional=[_VIEW_CODE])
    table = table.reindex(columns=[*columns, _VIEW_CODE], fill_value="")
    image_ids, *others = (table[name].str.strip().tolist() for name in table.columns)
    refuse_duplicates("image", ((image_id, str(path)) for image_id in image_ids))
    return dict(zip(image_ids, zip(*others, strict=True), strict=True))


def _give_views(
    films: Iterable[Film], listed: Mapping[str, tuple[str, str, str]] | None
) -> tuple[list[Film], list[SetAside]]:
    viewed, set_aside = [], []
    for film in films:
        if listed is not None:
            if film.image_id not in listed:
                set_aside.append(SetAside(film.study_id, film.path, UNLISTED_FILM))
                continue
            _, position, code = listed[film.image_id]
        else:
            try:
                position, code = stated_views(film.path)
            except ValueError as error:
                set_aside.append(SetAside(film.study_id, film.path, f"{BROKEN_FILM}: {error}"))
                continue
        if view := view_named(position or code):
            viewed.append(film._replace(given_view=view))
        else:
            stated = position or code or "no view is stated"
            set_aside.append(SetAside(film.study_id, film.path, f"{OTHER_VIEW}: {stated}"))
    return viewed, set_aside
