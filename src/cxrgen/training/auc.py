"""The AUC of a training history. Apart from `metrics`, so that an edit there retrains nothing."""

import math

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    return float(roc_auc_score(labels, scores)) if len(np.unique(labels)) == 2 else math.nan
