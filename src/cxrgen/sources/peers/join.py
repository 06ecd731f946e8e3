"""A report for each study from another program's file, and a count of all that did not fit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.images.image_names import image_key
from cxrgen.labels.study_ids import StudyIds
from cxrgen.sources.peers.columns import FILM_IDS, GENERATED, option
from cxrgen.sources.peers.ids import StudyFinder, count_up
from cxrgen.sources.peers.reader import Rows, in_order, read_ids, read_rows
from cxrgen.sources.peers.settings import ReportFile

NAMED_IDS = 10


@dataclass(frozen=True)
class Joined:
    reports: list[str]  # In the studies' order. Empty where the file has none.
    warnings: list[str]
    rows: list[int | None]  # The row of the file that each report came from.


def reports_for(file: ReportFile, studies: pd.DataFrame) -> Joined:
    """`studies` has `study_id`, and may have the paths `frontal` and `lateral`."""
    rows, finder = read_reports(file), StudyFinder.of(studies)
    films = studies.reindex(columns=["study_id", "frontal"]).dropna()
    frontals = dict(zip(films["study_id"], films["frontal"], strict=True))
    return join(rows, *finder.match(rows), finder.study_ids, frontals, file.repeats)


def read_reports(file: ReportFile) -> Rows:
    text = GENERATED.named(file.report_column)
    rows = read_rows(file.reports, text, file.id_column, encoding=file.encoding)
    if not file.order:
        return rows
    # Ids that name the order's studies say more than a row's place does.
    order = read_ids(file.order, file.encoding)
    finder, own = StudyFinder(order.column(*order.id_columns)), map(rows.column, rows.id_columns)
    has_ids = any(not count_up(ids) and any(map(finder.find, ids)) for ids in own)
    return rows if has_ids else in_order(rows, order)


def join(
    rows: Rows,
    ids: Sequence[str],
    owners: Sequence[str | None],
    study_ids: Sequence[str],
    frontals: Mapping[str, str],
    repeats: str,
) -> Joined:
    """`ids` are as the rows have them, and `owners` are the studies that they were found to be."""
    wanted, given, extra = set(study_ids), defaultdict(list), []
    for index, study in enumerate(owners):
        if study in wanted:
            given[study].append(index)
        else:
            extra.append(ids[index] or f"no id in {rows.table.index[index]}")

    # Of `predict`'s table, `frontal` is no reason for a study to have two rows.
    films = [rows.column(name) for name in FILM_IDS[:-2] if name in rows.table] + [list(ids)]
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
    return Joined(["" if index is None else rows.texts[index] for index in used], warnings, used)


def listed(ids: Sequence[str], one: str, many: str) -> str:
    """A count, and the first of what was counted."""
    names = ", ".join(repr(name[:60])[1:-1] for name in ids[:NAMED_IDS])
    more = f" and {len(ids) - NAMED_IDS} more" if ids[NAMED_IDS:] else ""
    return f"{len(ids)} {many if ids[1:] else one} ({names}{more})"


def _studies(ids: Sequence[str]) -> str:
    return listed(ids, "study", "studies")


def _film_names(columns: Sequence[Sequence[str]], indices: Sequence[int]) -> list[str]:
    """The film of each of a study's rows, if each has its own."""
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
