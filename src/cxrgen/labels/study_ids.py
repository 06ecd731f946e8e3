"""The ways in which other people's files write a study's id."""

import re
from collections.abc import Iterable

# IU's CXR12 is 12 in the Kaggle edition; MIMIC-CXR's 50000012 is s50000012 in its file names.
_NUMBERED = re.compile(r"(?:cxr|s)?0*([0-9]+)(?:\.0)?", re.IGNORECASE)


class StudyIds:
    def __init__(self, study_ids: Iterable[str]) -> None:
        self._exact = dict.fromkeys(study_ids)
        self._by_number: dict[str, str | None] = {}
        for study_id in self._exact:
            if match := _NUMBERED.fullmatch(study_id):
                # A number that two studies share names neither.
                self._by_number[match[1]] = None if match[1] in self._by_number else study_id

    def find(self, written: str) -> str | None:
        """The study with this id or, failing that, the only one with this number."""
        written = written.strip()
        if written in self._exact:
            return written
        match = _NUMBERED.fullmatch(written)
        return self._by_number.get(match[1]) if match else None

    @property
    def example(self) -> str:
        return next(iter(self._exact), "")
