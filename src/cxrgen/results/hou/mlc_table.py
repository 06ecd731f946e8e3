"""How well the MLC branch ranks studies for each observation."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.probabilities import auc_estimates
from cxrgen.metrics.resampling import patient_weights
from cxrgen.results.rows import with_means
from cxrgen.results.table import Estimate, Row, Table

MEAN = "mean"


def mlc_areas(studies: pd.DataFrame, concepts: pd.DataFrame, resamples: int) -> dict[str, Estimate]:
    """Each observation's AUC, and their MEAN."""
    rows = studies[["study_id"]].merge(concepts)["probabilities"]
    # The MeSH terms follow, and each fold has its own number of them.
    probabilities = np.array([row[: len(OBSERVATIONS)] for row in rows])
    weights = patient_weights(studies["patient_id"], resamples)
    areas = pd.DataFrame(
        {
            name: auc_estimates(studies[name].to_numpy(), probabilities[:, column], weights)
            for column, name in enumerate(OBSERVATIONS)
        }
    )
    areas[MEAN] = areas.mean(axis=1)
    return {str(name): Estimate.of(column.to_numpy()) for name, column in areas.items()}


def mlc_table(studies: pd.DataFrame, concepts: Mapping[int, pd.DataFrame], resamples: int) -> Table:
    """`concepts` holds the MLC's probabilities, by seed."""
    areas = {seed: mlc_areas(studies, frame, resamples) for seed, frame in concepts.items()}
    rows: list[Row] = [
        {
            "observation": name,
            "seed": seed,
            "positives": None if name == MEAN else int(studies[name].sum()),
            "AUC": areas[seed][name],
        }
        for name in (*OBSERVATIONS, MEAN)
        for seed in areas
    ]
    note = (
        "Brackets hold 95% bootstrap intervals over patients. An observation with no positive or "
        "no negative study has no AUC, and is not in the mean."
    )
    return Table("AUC of the MLC branch", with_means(rows, ("observation", "positives")), [note])
