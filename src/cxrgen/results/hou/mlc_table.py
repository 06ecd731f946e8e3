"""How well the MLC branch ranks studies for each observation."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.probabilities import auc_estimates, rarer_ranks, widened_mean_auc
from cxrgen.metrics.resampling import FEWEST_PATIENTS, patient_numbers, patient_weights
from cxrgen.results.rows import with_means
from cxrgen.results.table import Estimate, Row, Table

MEAN = "mean"


def mlc_areas(studies: pd.DataFrame, concepts: pd.DataFrame, resamples: int) -> dict[str, Estimate]:
    """Each observation's AUC, and their MEAN."""
    rows = studies[["study_id"]].merge(concepts)["probabilities"]
    # The MeSH terms follow, and each fold has its own number of them.
    probabilities = np.array([row[: len(OBSERVATIONS)] for row in rows])
    patients = patient_numbers(studies["patient_id"])
    weights = patient_weights(patients, resamples)
    labels = [studies[name].to_numpy() for name in OBSERVATIONS]
    areas, counted = pd.DataFrame(), pd.DataFrame()
    for name, true, scores in zip(OBSERVATIONS, labels, probabilities.T, strict=True):
        areas[name] = auc_estimates(true, scores, weights)
        counted[name] = ~np.isnan(rarer_ranks(true, scores))
    areas[MEAN] = widened_mean_auc(areas.mean(axis=1).to_numpy(), labels, weights)
    counted[MEAN] = counted.any(axis=1)
    return {
        name: Estimate.of(areas[name].to_numpy(), patients[counted[name].to_numpy()])
        for name in (*OBSERVATIONS, MEAN)
    }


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
        "no negative study has no AUC, and is not in the mean. One with fewer than "
        f"{FEWEST_PATIENTS} patients of either kind has no interval."
    )
    return Table("AUC of the MLC branch", with_means(rows, ("observation", "positives")), [note])
