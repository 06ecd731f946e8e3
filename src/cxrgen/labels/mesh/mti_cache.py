"""MTI's answers so far, so that an interrupted run goes on. It holds no report text."""

import json
from collections.abc import Mapping
from pathlib import Path

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import digest


class MtiCache:
    """A file per batch, in a folder per service and options."""

    def __init__(self, root: Path, url: str, options: str) -> None:
        self._folder = root / digest([url, options])
        self._headings: dict[str, list[str]] = {}
        for path in sorted(self._folder.glob("*.json")):
            try:
                self._headings.update(json.loads(path.read_bytes()))
            except (OSError, TypeError, ValueError) as error:
                raise CxrgenError(
                    f"{path} is damaged ({error}). Delete it, and its reports are sent again."
                ) from error

    def get(self, line: str) -> list[str] | None:
        return self._headings.get(digest(line))

    def add(self, headings_by_line: Mapping[str, list[str]]) -> None:
        entries = {digest(line): headings for line, headings in headings_by_line.items()}
        if entries:
            with atomic_path(self._folder / f"{digest(entries)}.json") as draft:
                draft.write_text(json.dumps(entries), encoding="utf-8")
            self._headings.update(entries)
