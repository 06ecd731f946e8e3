"""Where PhysioNet puts things in MIMIC-CXR and MIMIC-CXR-JPG. Nothing here walks the tree."""

from pathlib import Path

from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import digest

TREE, REPORTS_ZIP = "files", "mimic-cxr-reports.zip"
METADATA, LABELS, SPLIT = "metadata", "chexpert", "split"


def find_table(folder: Path, kind: str) -> Path | None:
    """Of any version, gzipped or not."""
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
    """The zip, where `given` is a folder that has it: it is whole, and quicker to read."""
    return given / REPORTS_ZIP if (given / REPORTS_ZIP).is_file() else given


def outline_digest(*places: Path) -> str:
    """Of files, and of trees down to files/p10 and the like, whose time shows a new patient."""
    paths = [
        path
        for place in places
        for path in (
            [place] if place.is_file() else [*place.glob("p??"), *place.glob(f"{TREE}/p??")]
        )
    ]
    return digest([(str(path), path.stat().st_mtime_ns) for path in sorted(paths)])
