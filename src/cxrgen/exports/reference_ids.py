"""The names by which a file of references knows its studies."""

from collections.abc import Sequence
from dataclasses import replace

from cxrgen.exports.cells import names_in
from cxrgen.exports.headings import names_a_measure, spelled
from cxrgen.exports.ids import (
    StudyFinder,
    are_small_numbers,
    count_up,
    looks_like_id,
    number_rows,
)
from cxrgen.exports.reader import Rows

_MOST_FILMS = 4  # A column with fewer values than a quarter of the studies names none of them.


def with_ids(truth: Rows, given: Sequence[Rows]) -> Rows:
    """Under an unusual heading, ids are known by their look, or by being in a file of reports."""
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
    is_measure = are_small_numbers(ids) and names_a_measure(name)
    # These say more than the order only where another file has them in other rows.
    if is_measure or number_rows(ids) or name in truth.text_columns.prose:
        theirs = [rows.column(name) for rows in given if spelled([name], rows.table.columns)]
        theirs += [rows.column(*rows.id_columns) for rows in given if not number_rows(ids)]
        return any(other != ids and set(other) == set(ids) for other in theirs)
    if all(map(looks_like_id, named)):
        return True
    finder = StudyFinder(ids)
    return any(not count_up(match.ids) for rows in given for match in finder.fitting(rows))


def finder_of(truth: Rows, ids: list[str]) -> StudyFinder:
    """A study also goes by whatever else its rows hold that no other study's rows do."""
    studies, aliases, numbers = list(dict.fromkeys(ids)), [], {}
    for name in (*truth.id_columns, *truth.other_columns):
        cells, is_usual = truth.column(name), name in truth.id_columns
        if not is_usual and _MOST_FILMS * len(set(cells)) < len(studies):
            continue
        if not are_small_numbers(cells) or (is_usual and not number_rows(cells)):
            names = zip(ids, map(names_in, truth.table[name]), strict=True)
            aliases += [(study, alias) for study, of_row in names for alias in of_row]
        elif name != truth.id_columns[0]:
            numbers[name] = list(zip(ids, cells, strict=True))
    return StudyFinder(studies, aliases, numbers)
