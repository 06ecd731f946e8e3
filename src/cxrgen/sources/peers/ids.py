"""Which study each row of another program's file is about."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.images.image_names import image_key
from cxrgen.labels.study_ids import StudyIds
from cxrgen.sources.peers.columns import option
from cxrgen.sources.peers.reader import Rows

# IU's CXR3030_IM-1405, a folder or file of that name, and MIMIC-CXR's study folder or its
# 10000032_50414267 (patient and study).
_STUDY_WITHIN = re.compile(
    r"(?:^|[/\\])(?:(?:cxr)?(\d+)_(?:\d+_)?im-\d|s(5\d{7})(?:[/\\.]|$))|^p?1\d{7}_s?(5\d{7})$",
    re.IGNORECASE,
)
# A film's name that says nothing without its folder.
_COMMONPLACE = re.compile(r"\d{1,2}|(?:view\d_)?(?:frontal|lateral)|pa|ap|ll|image")
_PATH_PARTS = 4  # MIMIC-CXR's group, patient, study and film. CheXpert's names need three.


def study_within(written: str) -> str:
    """The study's number, where an id holds more than that. Otherwise the id."""
    match = _STUDY_WITHIN.search(written)
    return next(filter(None, match.groups())) if match else written


class StudyFinder:
    """`aliases` pairs a study with another name for it, such as a film's path."""

    def __init__(self, study_ids: Sequence[str], aliases: Iterable[tuple[str, str]] = ()) -> None:
        self.study_ids = study_ids
        self._exact = set(study_ids)
        self._ids = StudyIds(study_ids)
        self._by_number = _unshared((study_within(study), study) for study in study_ids)
        self._numbers = StudyIds(self._by_number)
        named = [*((study, study) for study in study_ids), *aliases]
        self._by_ending = _unshared(
            (ending, study) for study, name in named if name for ending in _endings(name)
        )

    @classmethod
    def of(cls, studies: pd.DataFrame) -> "StudyFinder":
        ids = list(studies["study_id"])
        films = [studies[view].fillna("") for view in ("frontal", "lateral") if view in studies]
        return cls(ids, [pair for paths in films for pair in zip(ids, paths, strict=True)])

    def find(self, written: str) -> str | None:
        if written in self._exact:
            return written
        if (number := study_within(written)) != written and (study := self._numbered(number)):
            return study
        # A bare number is a study's before it is a film's, which may well be 1.png.
        if study := self._ids.find(written) or self._numbered(written):
            return study
        endings = _endings(written)
        if endings[1:] and _COMMONPLACE.fullmatch(endings[-1]):
            # 7/0.png is not the film 8/0.png, nor is patient7/study1/0.png patient8's.
            endings = endings[: -2 if endings[2:] and "study" in endings[-2] else -1]
        # The longest ending that is known decides, even if two studies share it.
        return next((self._by_ending[end] for end in endings if end in self._by_ending), None)

    def _numbered(self, number: str) -> str | None:
        return self._by_number.get(self._numbers.find(number) or "")

    def match(self, rows: Rows) -> tuple[list[str], list[str | None]]:
        """Each row's id and its study, by the column of ids that fits the studies."""
        if not rows.id_columns:
            raise CxrgenError(
                f"{rows.path} has no ids that were found. Name their column with "
                f"{option('id_column')}, or give {option('order')} a file that lists them in order."
            )
        found = {}
        for name in rows.id_columns:
            ids = rows.column(name)
            studies = list(map(self.find, ids))
            if any(studies) and (rows.ids_named or not self._are_row_numbers(ids, studies)):
                found[name] = studies
                if name == "study_id":
                    break
        if not found:
            raise self._no_match(rows)
        best = max(found, key=lambda name: sum(map(bool, found[name])))
        for name, studies in found.items():
            if any(a and b and a != b for a, b in zip(studies, found[best], strict=True)):
                raise CxrgenError(
                    f"{rows.path}: the columns {best!r} and {name!r} name different studies. "
                    f"Name the right one with {option('id_column')}."
                )
        return rows.column(best), found[best]

    def _are_row_numbers(self, ids: list[str], studies: list[str | None]) -> bool:
        """Rows 1, 2, 3 would pass for IU's studies CXR1, CXR2, CXR3."""
        if not count_up(ids) or self._exact.issuperset(ids):
            return False
        return not all(studies) and not set(studies) >= self._exact

    def _no_match(self, rows: Rows) -> CxrgenError:
        ids = rows.column(rows.id_columns[0])
        if count_up(ids) and not rows.ids_named:
            return CxrgenError(
                f"{rows.path}: its ids count up from {ids[0]}, like row numbers. Give "
                f"{option('order')} a file that lists the studies in that order or, if they are "
                f"the studies' own, set {option('id_column')} to {rows.id_columns[0]}."
            )
        return CxrgenError(
            f"{rows.path}: none of its {len(ids)} ids matches one of the {len(self.study_ids)} "
            f"studies. Its ids look like {next(filter(None, ids), '')[:60]!r}, and theirs like "
            f"{self._ids.example[:60]!r}. Check that both are of one collection and split, or "
            f"name another column with {option('id_column')}."
        )


def count_up(ids: list[str]) -> bool:
    return len(ids) > 1 and any(ids == [str(n + i) for i in range(len(ids))] for n in (0, 1))


def _endings(path: str) -> list[str]:
    """A film's name under its last folders, from most to none: any copy's path has one of them."""
    folders = [name for name in path.replace("\\", "/").lower().split("/") if name not in ("", ".")]
    parts = [*folders[-_PATH_PARTS:-1], image_key(path)]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _unshared(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """A name that two studies share names neither."""
    owners: dict[str, str | None] = {}
    for name, study in pairs:
        owners[name] = study if owners.get(name, study) == study else None
    return owners
