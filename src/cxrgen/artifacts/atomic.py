"""Writes that either finish or leave nothing under the final name."""

import errno
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cxrgen.errors import CxrgenError

_DRAFT_SUFFIX = ".partial"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic_path(final: Path) -> Iterator[Path]:
    """Yield a path to create, as a file or a folder, and rename it to `final` on success."""
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(_DRAFT_SUFFIX, f".{final.name}.", final.parent) as staging:
            draft = Path(staging) / final.name
            yield draft
            if draft.is_dir() and final.is_dir():
                final.rename(draft.with_name(f"{final.name}.old"))
            draft.replace(final)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise unwritable(final, os.strerror(error.errno)) from error


def unwritable(path: Path, cause: object) -> CxrgenError:
    return CxrgenError(
        f"{path} could not be written: {cause}. Check the free disk space, and run again."
    )


def write_text(text: str, path: Path) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8")


def remove_drafts(final: Path) -> None:
    """What killed writes of `final` left behind. Nothing may be writing it now."""
    for staging in final.parent.glob(f".{glob.escape(final.name)}.{'?' * 8}{_DRAFT_SUFFIX}"):
        shutil.rmtree(staging)
