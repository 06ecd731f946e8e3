"""The bootstrap over patients, and the shuffles that move reports between studies.

A score is computed once for each row of a weight matrix, giving a vector of *estimates*: first its
value on the studies as they are, then its value on each resample.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_PERCENTILES = (2.5, 97.5)
_SHUFFLES = 20


def bootstrap_weights(studies: int, resamples: int, seed: int) -> Floats:
    """How often each study is drawn, [1 + resamples, studies]. The first row is all ones."""
    if studies < 2:
        return np.ones((1, studies))
    random = np.random.default_rng([seed, 0])
    draws = random.multinomial(studies, np.full(studies, 1 / studies), size=resamples)
    return np.vstack([np.ones(studies), draws])


def patient_numbers(patients: Iterable[Any]) -> NDArray[np.int64]:
    """Each study's patient, numbered as they first appear. One with no id is a patient alone."""
    numbers: dict[object, int] = {}
    keys = (object() if pd.isna(each) or each == "" else each for each in patients)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def patient_weights(patients: Iterable[Any], resamples: int, seed: int = 0) -> Floats:
    """As `bootstrap_weights`, but a patient is drawn with all of their studies."""
    numbers = patient_numbers(patients)
    return bootstrap_weights(len(set(numbers)), resamples, seed).take(numbers, axis=1)


def derangements(studies: int, seed: int) -> list[NDArray[np.int64]]:
    """Orders that leave no study in its place. Fewer than two studies have none."""
    random = np.random.default_rng([seed, 1])
    orders: list[NDArray[np.int64]] = []
    while studies > 1 and len(orders) < _SHUFFLES:
        order = random.permutation(studies)
        if (order != np.arange(studies)).all():
            orders.append(order)
    return orders


def ratio(above: Floats, below: Floats, undefined: float = math.nan) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full_like(above, undefined), where=below > 0))


def weighted_mean(weights: Floats, per_study: Floats) -> Floats:
    """Over the studies whose value is not NaN."""
    known = ~np.isnan(per_study)
    return ratio(weights @ np.where(known, per_study, 0.0), weights @ known)


def interval(estimates: Floats) -> tuple[float, float]:
    """The 95% percentile interval, over the resamples in which the score is defined."""
    resampled = estimates[1:][~np.isnan(estimates[1:])]
    if not len(resampled):
        return math.nan, math.nan
    low, high = np.percentile(resampled, _PERCENTILES)
    return float(low), float(high)


def p_greater(differences: Floats) -> float:
    """One-sided p-value: the share of resamples at or below zero, and never 0."""
    resampled = differences[1:][~np.isnan(differences[1:])]
    if not len(resampled):
        return math.nan
    return (int((resampled <= 0).sum()) + 1) / (len(resampled) + 1)


def p_two_sided(differences: Floats) -> float:
    return float(np.minimum(2 * min(p_greater(differences), p_greater(-differences)), 1))
