"""Precision, recall and F1 of the observations. Labels are [studies, observations]."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.resampling import Floats, weighted_mean

Labels = NDArray[np.bool_]


def clinical_scores(true: Labels, generated: Labels, weights: Floats) -> dict[str, Floats]:
    """Macro, micro and per-example scores. A ratio of 0 to 0 counts as 0 (Hou et al., Table 4)."""
    counts = _counts(true, generated)
    totals = weights @ counts
    macro = _ratios(totals)
    micro = _ratios(totals.sum(axis=-1))
    example = _ratios(counts.sum(axis=-1))
    return {
        **{f"{name}_macro": ratio.mean(axis=-1) for name, ratio in macro.items()},
        **{f"{name}_micro": ratio for name, ratio in micro.items()},
        **{f"{name}_example": weighted_mean(weights, ratio) for name, ratio in example.items()},
    }


def observation_scores(true: Labels, generated: Labels, weights: Floats) -> dict[str, Floats]:
    """Named like `f1 Edema`. A ratio of 0 to 0 is NaN."""
    ratios = _ratios(weights @ _counts(true, generated), undefined=np.nan)
    return {
        f"{name} {observation}": ratio[:, column]
        for name, ratio in ratios.items()
        for column, observation in enumerate(OBSERVATIONS)
    }


def shuffled_f1_macro(
    true: Labels, generated: Labels, weights: Floats, orders: Sequence[NDArray[np.int64]]
) -> Floats:
    """Mean macro F1 when study i is given the report of study `order[i]`."""
    scores = [_ratios(weights @ _counts(true, generated[order]))["f1"] for order in orders]
    return np.asarray(np.mean(scores, axis=(0, 2)))


def observation_table(true: Labels, generated: Labels) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "observation": OBSERVATIONS,
            "support": true.sum(axis=0),
            "predicted": generated.sum(axis=0),
            "proportion": true.mean(axis=0) if len(true) else np.nan,
            **_ratios(_counts(true, generated).sum(axis=1), undefined=np.nan),
        }
    )


def _counts(true: Labels, generated: Labels) -> Floats:
    """Hits, support and predictions: [3, studies, observations]."""
    return np.array([true & generated, true, generated], dtype=np.float64)


def _ratios(counts: Floats, undefined: float = 0.0) -> dict[str, Floats]:
    hits, support, predicted = counts
    divisors = {"precision": predicted, "recall": support, "f1": (support + predicted) / 2}
    return {
        name: np.divide(hits, divisor, out=np.full_like(hits, undefined), where=divisor > 0)
        for name, divisor in divisors.items()
    }
