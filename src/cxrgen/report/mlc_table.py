"""How well the MLC branch ranks studies for each observation."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.auc import auc
from cxrgen.report.table import Row, Table


def mlc_table(studies: pd.DataFrame, concepts: Mapping[int, pd.DataFrame]) -> Table:
    """`concepts` holds the MLC's probabilities, by seed."""
    rows: list[Row] = []
    for seed, frame in concepts.items():
        probabilities = np.array(studies[["study_id"]].merge(frame)["probabilities"].tolist())
        areas = {
            name: auc(studies[name].to_numpy(), probabilities[:, column])
            for column, name in enumerate(OBSERVATIONS)
        }
        rows += [
            {"seed": seed, "observation": name, "positives": int(studies[name].sum()), "AUC": area}
            for name, area in areas.items()
        ]
        rows.append({"seed": seed, "observation": "mean", "AUC": float(pd.Series(areas).mean())})
    note = (
        "An observation with no positive or no negative study has no AUC, and is not in the mean."
    )
    return Table("AUC of the MLC branch", rows, [note])
