"""Area under the ROC curve, missing where it is undefined."""

import numpy as np
from numpy.typing import NDArray

from cxrgen.metrics.resampling import Floats


def auc_estimates(labels: NDArray[np.bool_], scores: Floats, weights: Floats) -> Floats:
    """Per row of `weights`, the chance that a positive outranks a negative. Ties count half."""
    wins = (np.sign(scores[labels, None] - scores[~labels]) + 1) / 2
    positive, negative = weights[:, labels], weights[:, ~labels]
    pairs = positive.sum(axis=1) * negative.sum(axis=1)
    won = ((positive @ wins) * negative).sum(axis=1)
    return np.asarray(np.divide(won, pairs, out=np.full_like(won, np.nan), where=pairs > 0))
