"""A folder of files of reports, each of which is one run of the same system."""

import os
from collections.abc import Iterable
from pathlib import Path

from cxrgen.artifacts.table_formats import TABLE_SUFFIXES, table_suffix
from cxrgen.errors import CxrgenError
from cxrgen.sources.collection import natural_order

MOST_RUNS = 100


def run_files(folder: Path, others: Iterable[Path] = ()) -> list[Path]:
    """Its tables in the order of their names, less `others`, such as the references."""
    taken = set(map(os.path.realpath, others))
    try:
        found = sorted(folder.iterdir(), key=lambda path: natural_order(path.name))
    except OSError as error:
        raise CxrgenError(f"{folder} cannot be read: {error.strerror}.") from error
    files = [
        path
        for path in found
        # Editors and spreadsheets leave hidden files and locks beside those that are open.
        if not path.name.startswith((".", "~$")) and table_suffix(path) in TABLE_SUFFIXES
        if not path.is_dir() and os.path.realpath(path) not in taken
    ]
    if not files:
        raise CxrgenError(
            f"{folder} holds no file of reports. Put one in it for each run, ending in one of "
            f"{', '.join(TABLE_SUFFIXES)}. Folders within it are not read."
        )
    if len(files) > MOST_RUNS:
        raise CxrgenError(
            f"{folder} holds {len(files):,} files, and a system can have {MOST_RUNS} runs. Each "
            "file is one run, with a report for every study."
        )
    return files
