"""Writes that either finish or leave nothing under the final name."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(final: Path) -> Iterator[Path]:
    """Yield a path to create, as a file or a folder, and rename it to `final` on success."""
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=final.parent, prefix=f".{final.name}.") as staging:
        draft = Path(staging) / final.name
        yield draft
        if draft.is_dir() and final.is_dir():
            shutil.rmtree(final)
        draft.replace(final)
