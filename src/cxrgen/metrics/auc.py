"""Area under the ROC curve, missing where it is undefined."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import roc_auc_score

from cxrgen.metrics.resampling import Floats


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    return float(roc_auc_score(labels, scores)) if len(np.unique(labels)) == 2 else math.nan


def auc_estimates(labels: NDArray[np.bool_], scores: Floats, weights: Floats) -> Floats:
    """Per row of `weights`, the chance that a positive outranks a negative. Ties count half."""
    wins = (np.sign(scores[labels, None] - scores[~labels]) + 1) / 2
    positive, negative = weights[:, labels], weights[:, ~labels]
    pairs = positive.sum(axis=1) * negative.sum(axis=1)
    won = ((positive @ wins) * negative).sum(axis=1)
    return np.asarray(np.divide(won, pairs, out=np.full_like(won, np.nan), where=pairs > 0))
