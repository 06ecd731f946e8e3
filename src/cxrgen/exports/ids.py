"""Which study each row of another program's file is about.

`study_id` comes first. Otherwise the column that matches most studies is used, and two that name
different studies are refused. Any small number could pass for an IU study's, so under an unusual
heading numbers count only if all of them match, or they cover every study. A measure, such as
`age`, counts only if it names every study once and no other column fits.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from cxrgen.artifacts.table_header import fold_name
from cxrgen.errors import CxrgenError
from cxrgen.exports.cells import is_film, names_in
from cxrgen.exports.columns import option
from cxrgen.exports.headings import names_a_measure, spelled
from cxrgen.exports.rows import Rows
from cxrgen.images.image_names import image_key
from cxrgen.labels.study_ids import StudyIds

# IU's CXR3030_IM-1405, a folder or file of that name, and MIMIC-CXR's study folder or its
# 10000032_50414267 (patient and study).
_STUDY_WITHIN = re.compile(
    r"(?:^|[/\\]|[_-](?=cxr))(?:(?:cxr)?(\d+)_(?:\d+_)?im-\d|s(5\d{7})(?:[/\\.]|$))"
    r"|^p?1\d{7}_s?(5\d{7})$",
    re.IGNORECASE,
)
_STUDY = re.compile(r"cxr\d+|s?5\d{7}", re.IGNORECASE)
# A film's name that says nothing without its folder.
_COMMONPLACE = re.compile(r"\d{1,2}|(?:view\d_)?(?:frontal|lateral)|pa|ap|ll|image")
_PATH_PARTS = 4  # MIMIC-CXR's group, patient, study and film. CheXpert's names need three.
_SMALL_NUMBER = re.compile(r"-?\d{1,5}(?:\.\d+)?")
_MOST_FILMS = 4  # A column with fewer values than a quarter of the studies names none of them.


@dataclass(frozen=True)
class IdMatch:
    column: str
    ids: list[str]  # As the rows have them.
    studies: list[str | None]

    @property
    def count(self) -> int:
        return sum(map(bool, self.studies))


def _study_within(written: str) -> str:
    """The study's number, where an id holds more than that. Otherwise the id."""
    match = _STUDY_WITHIN.search(written)
    return next(filter(None, match.groups())) if match else written


class StudyFinder:
    """Finds a study by its id, or by an alias such as a film's path.

    `aliases` are (study, name) pairs. `numbers` has pairs that hold only under one heading.
    """

    def __init__(
        self,
        study_ids: Sequence[str],
        aliases: Iterable[tuple[str, str]] = (),
        numbers: Mapping[str, Iterable[tuple[str, str]]] | None = None,
    ) -> None:
        self.study_ids = study_ids
        self._by_heading = {
            fold_name(heading): _unshared((number, study) for study, number in pairs if number)
            for heading, pairs in (numbers or {}).items()
        }
        self._exact = set(study_ids)
        self._ids = StudyIds(study_ids)
        named = [(study, study) for study in study_ids]
        named += (pair for pair in aliases if pair[0] != pair[1])
        within = [(_study_within(name), study) for study, name in named]
        of_films = [pair for pair, (_, name) in zip(within, named, strict=True) if pair[0] != name]
        # The study 10 whose film is CXR77_IM-1.png has a row's number, and is not IU's CXR10.
        self._ids_are_numbers = all(
            self._ids.find(number) == study for number, study in of_films if study.isdigit()
        )
        of_ids = within[: len(study_ids)] if self._ids_are_numbers else []
        self._by_number = _unshared([*of_films, *of_ids])
        self._numbers = StudyIds(self._by_number)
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
        if (number := _study_within(written)) != written and (study := self._numbered(number)):
            return study
        if not self._ids_are_numbers and _are_small_numbers([written]):
            return self._ids.find(written)
        # A bare number is a study's before it is a film's, which may well be 1.png.
        if study := (self._ids_are_numbers and self._ids.find(written)) or self._numbered(written):
            return study
        endings = _endings(written)
        if endings[1:] and _COMMONPLACE.fullmatch(endings[-1]):
            # 7/0.png is not the film 8/0.png, nor is patient7/study1/0.png patient8's.
            endings = endings[: -2 if endings[2:] and "study" in endings[-2] else -1]
        # The longest ending that is known decides, even if two studies share it.
        return next((self._by_ending[end] for end in endings if end in self._by_ending), None)

    def _numbered(self, number: str) -> str | None:
        return self._by_number.get(self._numbers.find(number) or "")

    def match(self, rows: Rows) -> IdMatch | None:
        """Each row's study, by the column that fits best. None if the file has no ids."""
        if found := self.fitting(rows):
            best = max(found, key=lambda match: match.count)
            for other in found:
                if any(
                    a and b and a != b for a, b in zip(other.studies, best.studies, strict=True)
                ):
                    raise CxrgenError(
                        f"{rows.path}: the columns {best.column!r} and {other.column!r} name "
                        f"different studies. Name the right one with {option('id_column')}."
                    )
            return best
        for name in (*rows.id_columns, *rows.other_columns):
            self._refuse_if_ids(rows, self._by(rows, name))
        return None

    def fitting(self, rows: Rows) -> list[IdMatch]:
        """The columns whose values name the studies, and of those only the surest kind."""
        usual = [match for name in rows.id_columns if (match := self._by(rows, name)).count]
        if rows.ids_named:
            return usual[:1] if usual and fold_name(usual[0].column) == "studyid" else usual
        usual = [match for match in usual if not self._are_row_numbers(match)]
        if usual and fold_name(usual[0].column) == "studyid":
            return usual[:1]
        titles = [n for n in rows.text_columns.prose if any(map(self._ids.find, rows.column(n)))]
        others = [self._by(rows, name) for name in (*rows.other_columns, *titles)]
        names = [m for m in others if _may_be_ids(m) and not _are_small_numbers(m.ids)]
        numbers = [m for m in others if _are_small_numbers(m.ids) and self._is_no_chance(m)]
        # A column such as `prior_image` names studies too, but no better than the usual ones do.
        most = max((match.count for match in usual if not _are_small_numbers(match.ids)), default=0)
        sure = [m for m in usual if not count_up(m.ids)] + [m for m in names if m.count > most]
        exact = [m for m in others if Counter(m.studies) == Counter(self._exact)]
        return sure or [m for m in numbers if not count_up(m.ids)] or usual or numbers or exact

    def _by(self, rows: Rows, name: str) -> IdMatch:
        ids, cells = rows.column(name), rows.table[name]
        if (numbers := self._by_heading.get(fold_name(name))) and _are_small_numbers(ids):
            return IdMatch(name, ids, list(map(numbers.get, ids)))
        names = list(map(names_in, cells))
        found = {written: self.find(written) for written in set().union(*names)}
        return IdMatch(name, ids, [next(filter(None, map(found.get, n)), None) for n in names])

    def _are_row_numbers(self, match: IdMatch) -> bool:
        """Rows 1, 2, 3 would pass for IU's studies CXR1, CXR2, CXR3."""
        if not number_rows(match.ids) or self._exact.issuperset(match.ids):
            return False
        is_shared = fold_name(match.column) in self._by_heading
        return (is_shared or not all(match.studies)) and not set(match.studies) >= self._exact

    def _is_no_chance(self, match: IdMatch) -> bool:
        """Whether so many small numbers match studies that it cannot be a coincidence."""
        covers = set(match.studies) >= self._exact
        if not _may_be_ids(match):
            return False
        if number_rows(match.ids):
            return covers and all(match.studies)
        return covers or all(match.studies)

    def _refuse_if_ids(self, rows: Rows, match: IdMatch) -> None:
        """Refuse a file whose ids do not fit: joining it by order would pair the wrong rows."""
        ids, is_usual = match.ids, match.column in rows.id_columns
        example = next(filter(None, ids), "")
        is_most = 2 * match.count >= len(ids) and _may_be_ids(match)
        are_distinct = 4 * len(set(match.studies) - {None}) > 3 * len(ids) > 3
        if count_up(ids) and not rows.ids_named:
            is_close = 2 * len(self._exact.intersection(ids)) > len(ids) == len(self._exact)
            if (is_usual or is_close) and match.count and example != "0":
                raise CxrgenError(
                    f"{rows.path}: its ids count up from {example}, like row numbers. Give "
                    f"{option('order')} a file that lists the studies in that order or, if they "
                    f"are the studies' own, set {option('id_column')} to {match.column}."
                )
        elif not match.count and (is_usual or self._looks_like_theirs(example)):
            raise CxrgenError(
                f"{rows.path}: none of its {len(ids)} ids matches one of the {len(self.study_ids)} "
                f"studies. Its ids look like {example[:60]!r}, and theirs like "
                f"{self._ids.example[:60]!r}. Check that both are of one collection and split, or "
                f"name another column with {option('id_column')}."
            )
        elif (is_most or are_distinct) and not number_rows(ids):
            raise CxrgenError(
                f"{rows.path}: {match.count} of the {len(ids)} numbers in {match.column!r} are "
                f"those of studies. If they are its ids, name it with {option('id_column')}. "
                f"If not, give {option('order')} a file that lists the studies in order."
            )

    def _looks_like_theirs(self, name: str) -> bool:
        shapes = {re.sub(r"\d", "0", written) for written in (name, self._ids.example)}
        return _looks_like_id(name) or (len(shapes) == 1 and not _are_small_numbers([name]))


def _may_be_ids(match: IdMatch) -> bool:
    """A study has a few films at most, whereas a class or a seed is the same in many rows."""
    is_measure = names_a_measure(match.column) and _are_small_numbers(match.ids)
    is_constant = len(match.ids) > 1 and len(set(match.ids)) == 1
    studies = len(set(match.studies) - {None})
    return 3 * studies >= match.count > 0 and not is_measure and not is_constant


def _looks_like_id(name: str) -> bool:
    return is_film(name) or _study_within(name) != name or bool(_STUDY.fullmatch(name))


def _are_small_numbers(ids: Iterable[str]) -> bool:
    return all(map(_SMALL_NUMBER.fullmatch, filter(None, ids)))


def number_rows(ids: list[str]) -> bool:
    """Whether they are all the numbers from 0 or 1, in any order."""
    return count_up(sorted(ids, key=lambda number: (len(number), number)))


def count_up(ids: list[str]) -> bool:
    return len(ids) > 1 and any(ids == [str(n + i) for i in range(len(ids))] for n in (0, 1))


def _endings(path: str) -> list[str]:
    """A film's name under its last folders, from most to none: any copy's path has one of them."""
    folders = [name for name in path.replace("\\", "/").lower().split("/") if name not in ("", ".")]
    parts = [*folders[-_PATH_PARTS:-1], image_key(path)]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _unshared(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """The study of each name, or None for a name that two studies share."""
    owners: dict[str, str | None] = {}
    for name, study in pairs:
        owners[name] = study if owners.get(name, study) == study else None
    return owners


def with_ids(truth: Rows, given: Sequence[Rows]) -> Rows:
    """The references with their columns of ids, known by their look or from the `given` files."""
    if truth.id_columns:
        return truth
    titles = [name for name in truth.text_columns.prose if name != truth.text_column]
    found = [name for name in (*truth.other_columns, *titles) if _holds_ids(truth, name, given)]
    # The column with the fewest values names the studies, and the others name their films.
    return replace(truth, id_columns=sorted(found, key=lambda name: len(set(truth.column(name)))))


def _holds_ids(truth: Rows, name: str, given: Sequence[Rows]) -> bool:
    ids = truth.column(name)
    reports = {(study, text) for study, text in zip(ids, truth.texts, strict=True) if text}
    named = [study for study, _ in reports]
    if not all(named) or len(set(named)) < len(named):  # An id has one report.
        return False
    is_measure = _are_small_numbers(ids) and names_a_measure(name)
    # Such a column is taken for ids only if another file has its values in another order.
    if is_measure or number_rows(ids) or name in truth.text_columns.prose:
        theirs = [rows.column(name) for rows in given if spelled([name], rows.table.columns)]
        theirs += [rows.column(*rows.id_columns) for rows in given if not number_rows(ids)]
        return any(other != ids and set(other) == set(ids) for other in theirs)
    if all(map(_looks_like_id, named)):
        return True
    finder = StudyFinder(ids)
    return any(not count_up(match.ids) for rows in given for match in finder.fitting(rows))


def finder_of(truth: Rows, ids: list[str]) -> StudyFinder:
    """A finder that also knows each study by any other value that only its rows hold."""
    studies, aliases, numbers = list(dict.fromkeys(ids)), [], {}
    for name in (*truth.id_columns, *truth.other_columns):
        cells, is_usual = truth.column(name), name in truth.id_columns
        if not is_usual and _MOST_FILMS * len(set(cells)) < len(studies):
            continue
        if not _are_small_numbers(cells) or (is_usual and not number_rows(cells)):
            names = zip(ids, map(names_in, truth.table[name]), strict=True)
            aliases += [(study, alias) for study, of_row in names for alias in of_row]
        elif name != truth.id_columns[0]:
            numbers[name] = list(zip(ids, cells, strict=True))
    return StudyFinder(studies, aliases, numbers)
