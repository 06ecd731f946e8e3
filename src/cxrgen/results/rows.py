"""The kinds of row that several tables have: means over seeds, and published figures."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from cxrgen.results.table import SOURCE, WARNING, Cell, Estimate, Row, Spread

# In a seed's row, a warning about all of its system's seeds. It moves to the row of their mean.
OF_ALL_SEEDS = "warning of all seeds"


def with_means(rows: Iterable[Row], keys: Sequence[str] = ("system",)) -> list[Row]:
    """After neighbouring rows that agree in `keys`, which are one run's seeds, add their mean."""
    result: list[Row] = []
    for _, group in groupby(rows, lambda row: [row[key] for key in keys]):
        seeds = [dict(row) for row in group]
        (warning, *_) = [row.pop(OF_ALL_SEEDS, None) for row in seeds]
        result += seeds
        if len(seeds) > 1:
            mean = {name: _over_seeds([row.get(name) for row in seeds]) for name in seeds[0]}
            named = {key: seeds[0][key] for key in keys}
            mean |= {WARNING: warning} if warning else {}
            result.append(mean | named | {"seed": f"mean of {len(seeds)}"})
    return result


def published_rows(entries: Iterable[Mapping[str, Any]], headings: Mapping[str, str]) -> list[Row]:
    return [
        {
            "system": f"{entry['system']} (published)",
            **{headings[metric]: value for metric, value in entry["metrics"].items()},
            SOURCE: entry["source"],
        }
        for entry in entries
    ]


def _over_seeds(cells: Sequence[Cell]) -> Cell:
    values = [cell.value if isinstance(cell, Estimate) else cell for cell in cells]
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) < len(cells):
        return None
    # What no seed changes, such as the support of an observation, has no spread to show.
    spread = np.std(numbers, ddof=1) if len(set(numbers)) > 1 else np.nan
    return Spread(float(np.mean(numbers)), float(spread))
