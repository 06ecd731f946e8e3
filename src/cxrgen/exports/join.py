"""A report for each study from another program's file, and a count of all that did not fit."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.exports.columns import option
from cxrgen.exports.forms import Source
from cxrgen.exports.headings import BARE, FILM_IDS, KEY, spelled
from cxrgen.exports.ids import IdMatch, StudyFinder, count_up
from cxrgen.exports.rows import ExportSettings, Rows, in_order, read_ids, read_output
from cxrgen.images.image_names import image_key
from cxrgen.labels.study_ids import StudyIds

NAMED_IDS = 10


@dataclass(frozen=True)
class Joined:
    """A file's rows, and the study that each was given to."""

    rows: Rows
    ids: list[str]  # For each row, its study's id, or else the id that the row has.
    used: list[int | None]  # For each study, the row that holds its report.
    warnings: list[str]
    id_column: str | None = None  # None if the rows were not joined by ids that they have.

    @property
    def reports(self) -> list[str]:
        """A report for each study, which is empty where the file has none."""
        return ["" if index is None else self.rows.texts[index] for index in self.used]

    @property
    def joined_by(self) -> str:
        return "id" if self.id_column else "order" if self.rows.order else "row"

    @property
    def phrase(self) -> str:
        return self.phrase_of(self.rows.path.name)

    def phrase_of(self, files: str) -> str:
        """Which column of `files` was scored, and how its rows were given to the studies."""
        how = "row by row"
        if self.id_column:
            how = "by id, from " + ("its keys" if self.id_column == KEY else shown(self.id_column))
        elif self.rows.order:
            how = f"by order, as in {self.rows.order.name}"
        return f"{shown(self.rows.text_column)} in {files}, joined {how}"


def shown(column: str) -> str:
    """A column, as a sentence names it."""
    if column == BARE:
        return "the texts"
    return column if re.fullmatch(r"column \d+", column) else f"the column {column!r}"


def reports_for(source: Source, settings: ExportSettings, studies: pd.DataFrame) -> Joined:
    """`studies` has `study_id`, and may have `findings` and the paths `frontal` and `lateral`."""
    rows, finder = read_reports(source, settings), StudyFinder.of(studies)
    if not (match := finder.match(rows)):
        raise CxrgenError(
            f"{rows.path} has no ids that were found, other than row numbers. Name their column "
            f"with {option('id_column')}, or give {option('order')} a file that lists them."
        )
    references, frontals = (
        dict(studies.reindex(columns=["study_id", name]).dropna().to_numpy())
        for name in ("findings", "frontal")
    )
    rows.check_is_output(list(map(references.get, match.studies)), match.column)
    return join(rows, match, finder.study_ids, frontals, settings.repeats)


def read_reports(source: Source, settings: ExportSettings) -> Rows:
    rows = read_output(source, settings)
    if not settings.order:
        return rows
    # Ids that name the order's studies say more than a row's place does.
    order = read_ids(settings.order, settings.encoding)
    fitting = StudyFinder(order.column(*order.id_columns)).fitting(rows)
    return rows if any(not count_up(match.ids) for match in fitting) else in_order(rows, order)


def join(
    rows: Rows,
    match: IdMatch,
    study_ids: Sequence[str],
    frontals: Mapping[str, str],
    repeats: str,
    left_out: Collection[str] = (),
) -> Joined:
    """The studies of `left_out` have been warned of, so their rows are not called extra."""
    wanted, given, extra = set(study_ids), defaultdict(list), []
    for index, study in enumerate(match.studies):
        if study in wanted:
            given[study].append(index)
        elif study not in left_out:
            extra.append(match.ids[index] or f"no id in {rows.table.index[index]}")

    # `frontal` and `lateral` are left out: a table that has them has one row for each study.
    films = [*map(rows.column, spelled(FILM_IDS[:-2], rows.table.columns)), match.ids]
    chosen, same, by_film, differing = {}, [], [], []
    for study in study_ids:
        if not (indices := given.get(study)):
            continue
        chosen[study] = indices[0]
        if len({rows.texts[index] for index in indices}) == 1:
            same += [study] * (len(indices) > 1)
        elif names := _film_names(films, indices):
            frontal = image_key(frontals.get(study, ""))
            chosen[study] = indices[names.index(frontal) if frontal in names else 0]
            by_film.append(study)
        else:
            differing.append(study)
    if differing and repeats != "first":
        raise CxrgenError(
            f"{rows.path} has reports that differ for {_studies(differing)}. Keep one for each, "
            f"or set {option('repeats')} to first."
        )

    errors = rows.column("error")
    empty = [study for study, index in chosen.items() if not rows.texts[index]]
    failed = [study for study in empty if errors[chosen[study]]]
    as_empty = "Each is scored as an empty report."
    faults = [
        ("has no report for", [study for study in study_ids if study not in chosen], as_empty),
        ("has an error in place of the report for", failed, as_empty),
        ("has an empty report for", [s for s in empty if not errors[chosen[s]]], as_empty),
        ("repeats the same report for", same, "Each is scored once."),
        ("has a report a film for", by_film, "The frontal film's is scored, or else the first."),
        ("has reports that differ for", differing, "The first is scored."),
    ]
    name = rows.path.name
    warnings = [f"{name} {fault} {_studies(of)}. {effect}" for fault, of, effect in faults if of]
    if extra:
        warnings.append(
            f"{name} has {listed(extra, 'extra row', 'extra rows')}. A row of none of the "
            f"{len(study_ids)} studies is not scored."
        )
    used = [chosen.get(study) for study in study_ids]
    ids = [study or written for study, written in zip(match.studies, match.ids, strict=True)]
    return Joined(rows, ids, used, warnings, None if rows.order else match.column)


def listed(ids: Sequence[str], one: str, many: str) -> str:
    """A count, and the first of what was counted."""
    names = ", ".join(repr(name[:60])[1:-1] for name in ids[:NAMED_IDS])
    more = f" and {len(ids) - NAMED_IDS} more" if ids[NAMED_IDS:] else ""
    return f"{len(ids)} {many if ids[1:] else one} ({names}{more})"


def _studies(ids: Sequence[str]) -> str:
    return listed(ids, "study", "studies")


def _film_names(columns: Sequence[Sequence[str]], indices: Sequence[int]) -> list[str]:
    """The films that these rows of a study name, if they all differ. Otherwise none."""
    for column in columns:
        names = [image_key(column[index]) for index in indices]
        # CXR12 and 12 differ too, but as two spellings of the study.
        are_films = all(names) and not _is_one_study([column[index] for index in indices])
        if are_films and len(set(names)) == len(names):
            return names
    return []


def _is_one_study(names: Sequence[str]) -> bool:
    first = StudyIds(names[:1])
    return all(map(first.find, names))
