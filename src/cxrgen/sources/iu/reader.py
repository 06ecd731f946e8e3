"""The IU X-Ray collection, in its official editions or Kaggle's: films are named by image id."""

from collections.abc import Iterable
from pathlib import Path

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import MISSING_FILM, SetAside
from cxrgen.images.image_names import IMAGE_SUFFIXES, KAGGLE_REPORTS, image_key
from cxrgen.sources.archives import find_files
from cxrgen.sources.collection import (
    Film,
    ParsedCollection,
    SourceReport,
    assemble,
    refuse_duplicates,
)
from cxrgen.sources.iu.kaggle import read_kaggle_reports
from cxrgen.sources.iu.xml_reports import read_xml_reports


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


def _read_reports(
    place: Path, image_keys: Iterable[str]
) -> tuple[list[SourceReport], list[Film], list[SetAside]]:
    if place.is_file():
        reports, films, set_aside = read_kaggle_reports(place, image_keys)
    else:
        reports, films, set_aside = read_xml_reports(find_files(place, (".xml",)))
        if tables := find_files(place, (KAGGLE_REPORTS,)):
            if reports:
                raise CxrgenError(
                    f"{place} holds two editions' reports: {tables[0]}, and XML such as "
                    f"{reports[0].file}. Point the source's `reports` setting at that table, or "
                    "at a folder with only one of the two."
                )
            reports, films, set_aside = read_kaggle_reports(tables[0], image_keys)
    if not reports:
        detail = f"no readable report ({': '.join(set_aside[0][1:])})" if set_aside else "no report"
        raise CxrgenError(
            f"{place} holds {detail}. Point the source's `reports` setting at "
            f"NLMCXR_reports.tgz, its unpacked folder, or the Kaggle edition's {KAGGLE_REPORTS}."
        )
    return reports, films, set_aside
