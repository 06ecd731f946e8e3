"""Which cells of a table stand out: the best values, and the differences that a test bears out."""

import math
from collections.abc import Iterator, Mapping, Sequence

from cxrgen.metrics.metric import REFERENCE_SUFFIX, SHUFFLED_SUFFIX, Score
from cxrgen.results.scores import Scores, outcome
from cxrgen.results.table import BEST, SIGNS, SOURCE, Cell, Estimate, Highlight, Row, Spread

_DIGITS = 3  # As cells are shown, so that two which look equal are both the best.


def standings(scores: Scores, rows: Sequence[Row]) -> list[Highlight]:
    """For rows of systems' scores: the best of each, and how each stands to the floors."""
    judged = [
        score
        for score in scores.described.values()
        if not score.count and not score.name.endswith((SHUFFLED_SUFFIX, REFERENCE_SUFFIX))
    ]
    return best_values(rows, {score.heading: score.better for score in judged}) + [
        Highlight(at, score.heading, standing)
        for at, row in _final(rows)
        for score in judged
        if score.heading in row
        if (standing := scores.standing(str(row["system"]), score.name)) and standing in SIGNS
    ]


def best_values(rows: Sequence[Row], better: Mapping[str, str]) -> list[Highlight]:
    """In each column of `better`, among the rows of one observation. If all tie, none is best."""
    rivals: dict[tuple[Cell, str], dict[int, float]] = {}
    for at, row in _final(rows):
        for column in better:
            cell = row.get(column)
            value = cell.value if isinstance(cell, Estimate | Spread) else cell
            if isinstance(value, float) and not math.isnan(value):
                rivals.setdefault((row.get("observation"), column), {})[at] = round(value, _DIGITS)
    found = []
    for (_, column), values in rivals.items():
        if len(distinct := set(values.values())) > 1:
            best = max(distinct) if better[column] == "higher" else min(distinct)
            found += [Highlight(at, column, BEST) for at in values if values[at] == best]
    return found


def real_differences(rows: Sequence[Row], shown: Sequence[Score]) -> list[Highlight]:
    """For rows of paired tests: each difference whose corrected p-value is significant."""
    return [
        Highlight(at, score.heading, found)
        for at, row in enumerate(rows)
        for score in shown
        if isinstance(p := row.get(f"{score.heading} p, Holm"), float)
        if isinstance(difference := row[score.heading], Estimate)
        if (found := outcome(score, difference.value, p)) in SIGNS
    ]


def _final(rows: Sequence[Row]) -> Iterator[tuple[int, Row]]:
    """The rows that were measured here, and of a system with several seeds only their means."""
    with_means = {row.get("system") for row in rows if isinstance(row.get("seed"), str)}
    for at, row in enumerate(rows):
        is_mean = isinstance(row.get("seed"), str)
        if not row.get(SOURCE) and is_mean == (row.get("system") in with_means):
            yield at, row
