"""Scores within groups of studies, such as each site's, or the normal and the abnormal ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import NO_FINDING, NORMAL, OBSERVATIONS, binarize
from cxrgen.metrics.measurement import GroupName, Measurement
from cxrgen.metrics.metric import Labels
from cxrgen.sources.collection import natural_order


def group_members(
    by: Sequence[str],
    columns: pd.DataFrame | None,
    reports: pd.DataFrame,
    true: pd.DataFrame,
    labeler: Labeler,
) -> dict[GroupName, Labels]:
    """Which studies are in each group, by its column and value. NORMAL needs no column."""
    groups: dict[GroupName, Labels] = {}
    for column in by:
        if columns is not None and column in columns:
            values = columns[column].to_numpy()
        else:
            is_normal = binarize(true)[:, OBSERVATIONS.index(NO_FINDING)]
            is_read = [not text or labeler.is_readable(text) for text in reports["reference"]]
            values = np.where(is_normal, NORMAL, np.where(is_read, "abnormal", "unreadable"))
        groups |= {
            (column, value): values == value
            for value in sorted(set(map(str, values)), key=natural_order)
        }
    return groups


def group_scores(measured: Mapping[str, Mapping[int, Measurement]]) -> Iterator[dict[Any, Any]]:
    for system, seeds in measured.items():
        for seed, run in seeds.items():
            for (column, value), group in run.groups.items():
                facts = {
                    "system": system,
                    "seed": seed,
                    "column": column,
                    "group": value,
                    "studies": int(group.members.sum()),
                    "patients": len(set(run.patients[group.members])),
                }
                yield from (facts | row for row in run.scores_within(group).to_dict("records"))
