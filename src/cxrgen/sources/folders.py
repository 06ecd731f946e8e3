"""Finding a collection's files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cxrgen.errors import CxrgenError

_HIDDEN = re.compile(r"\..*")


def walk_files(
    folder: Path, suffixes: tuple[str, ...], skip: re.Pattern[str] = _HIDDEN
) -> Iterator[str]:
    """At any depth, in no order. Folders whose name matches `skip` are not entered.

    Hidden files and folders are what macOS and notebooks leave behind, never data.
    """
    if not folder.is_dir():
        raise CxrgenError(f"{folder} is not a folder. Check the source's paths.")
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and not skip.fullmatch(name)]
        for name in names:
            if name.lower().endswith(suffixes) and name[0] != ".":
                yield f"{parent}/{name}"  # A Path costs too much for a million of them.


def find_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(map(Path, walk_files(folder, suffixes)))
