"""How well a model's probabilities rank the studies, and how well they are calibrated."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.metric import Labels, Metric, Reports, Score
from cxrgen.metrics.resampling import FEWEST_PATIENTS, Floats, ratio, weighted_mean

BINS = 10
CHANCE_AUC = 0.5
MEASURES = {"auc": "AUC", "brier": "Brier score", "ece": "calibration error"}

# By observation, its labels and its probabilities.
_Columns = Mapping[str, tuple[Labels, Floats]]


class Probabilities(Metric[_Columns]):
    """Means over the labelled observations, and each one's own values, named like `auc Edema`."""

    needs_reference_text = False
    scores = (
        Score("auc", MEASURES["auc"], "higher", "probabilities"),
        Score("brier", MEASURES["brier"], "lower", "probabilities"),
        Score("ece", MEASURES["ece"], "lower", "probabilities"),
        Score("auc_shuffled", "AUC, shuffled", "higher", "probabilities", compared=False),
    )

    def statistics(self, references: Reports, reports: Reports) -> _Columns | None:
        if reports.probabilities is None or not references.labelled.any():
            return None
        return {
            name: (references.labels[:, column], reports.probabilities[:, column])
            for column, name in enumerate(OBSERVATIONS)
            if references.labelled[column]
        }

    def reduce(self, statistics: _Columns, weights: Floats) -> Mapping[str, Floats]:
        given = {name: pair for name, pair in statistics.items() if not np.isnan(pair[1]).any()}
        found: dict[str, Floats] = {}
        for measure, estimate in zip(MEASURES, (auc_estimates, _brier, _ece), strict=True):
            values = {f"{measure} {name}": estimate(*pair, weights) for name, pair in given.items()}
            found |= values
            # Means over different observations could not be compared between systems.
            if len(given) == len(statistics):
                found[measure] = pd.DataFrame(values).mean(axis=1).to_numpy()
        if "auc" in found:
            found["auc"] = widened_mean_auc(found["auc"], [y for y, _ in given.values()], weights)
        return found | {"auc_shuffled": np.full(len(weights), CHANCE_AUC)}

    def per_study(self, statistics: _Columns) -> Mapping[str, Floats]:
        return {"brier": np.mean([(p - labels) ** 2 for labels, p in statistics.values()], axis=0)}

    def study_contributions(self, statistics: _Columns) -> Mapping[str, Floats]:
        ranks = {name: rarer_ranks(*pair) for name, pair in statistics.items()}
        return {f"{measure} {name}": ranks[name] for measure in MEASURES for name in ranks} | {
            "auc": np.column_stack(list(ranks.values())),
            "ece": np.column_stack([probabilities for _, probabilities in statistics.values()]),
        }

    def report_readings(self, side: Reports) -> Sequence[Hashable]:
        rows = side.labels if side.probabilities is None else side.probabilities
        return [row.tobytes() for row in rows[:, side.labelled]]


def rarer_ranks(labels: Labels, scores: Floats) -> Floats:
    """The ranks of the positives, or of the negatives if they are fewer, and NaN for the others.

    They decide the AUC, so it is no surer than their number allows.
    """
    return np.where(labels == (labels.mean() <= 0.5), pd.Series(scores).rank(), np.nan)


def widened_mean_auc(mean: Floats, labels: Sequence[Labels], weights: Floats) -> Floats:
    """The mean over observations, with the spread that resamples of the rare ones cannot show.

    A bootstrap of m positives misses 1/m of their variance, and so all of it for a single one.
    That part is added as noise, at a variance of AUC (1 - AUC) / 3 for one positive's rank.
    """
    counts = np.array([min(y.sum(), (~y).sum()) for y in labels if 0 < y.sum() < len(y)])
    variances = mean[0] * (1 - mean[0]) / 3 / counts[counts < FEWEST_PATIENTS] ** 2
    unseen = np.sqrt(variances.sum()) / max(len(counts), 1)
    is_resample = weights.max(axis=1) > 1  # The other rows are the value, or leave out a fold.
    noise = np.random.default_rng(0).normal(0, unseen, len(mean))
    return np.asarray(np.clip(mean + noise * is_resample, 0, 1))


def auc_estimates(labels: Labels, scores: Floats, weights: Floats) -> Floats:
    """Per row of `weights`, the chance that a positive outranks a negative. Ties count half."""
    negatives = np.flatnonzero(~labels)[np.argsort(scores[~labels])]
    lighter = np.zeros((len(weights), len(negatives) + 1))  # The weight of the lowest 0, 1, 2...
    np.cumsum(weights[:, negatives], axis=1, out=lighter[:, 1:])
    below = np.searchsorted(scores[negatives], scores[labels], "left")
    up_to = np.searchsorted(scores[negatives], scores[labels], "right")
    positive = weights[:, labels]
    won = (positive * (lighter[:, below] + lighter[:, up_to])).sum(axis=1) / 2
    return ratio(won, positive.sum(axis=1) * lighter[:, -1])


def _brier(labels: Labels, probabilities: Floats, weights: Floats) -> Floats:
    return weighted_mean(weights, (probabilities - labels) ** 2)


def _ece(labels: Labels, probabilities: Floats, weights: Floats) -> Floats:
    """The gap between probability and frequency in bins of equal width, weighted by their size."""
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    gaps = np.eye(BINS)[bins] * (probabilities - labels)[:, None]
    return ratio(np.abs(weights @ gaps).sum(axis=1), weights.sum(axis=1))
