"""The Kaggle edition of IU X-Ray: a table of reports, and beside it one of films and views."""

import re
from collections.abc import Iterable
from pathlib import Path

from cxrgen.artifacts.table_formats import read_table
from cxrgen.images.bad_input import NOT_A_REPORT, SetAside
from cxrgen.images.image_names import KAGGLE_VIEWS
from cxrgen.images.view_names import read_views_file
from cxrgen.sources.collection import Film, SourceReport
from cxrgen.sources.schemas import SECTIONS

_UID = re.compile(r"(?:cxr)?(\d+)", re.IGNORECASE)


def read_kaggle_reports(
    path: Path, image_keys: Iterable[str]
) -> tuple[list[SourceReport], list[Film], list[SetAside]]:
    """A film's `path` is `path`. Its name starts with its study's number."""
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
