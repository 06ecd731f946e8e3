"""The bootstrap over patients, and the shuffles that move reports between studies.

A score is computed once for each row of a weight matrix, giving a vector of *estimates*: first its
value on the studies as they are, then its value on each resample.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Patients = NDArray[np.int64]  # For each study, the number of its patient.

# Fewer than FEWEST_PATIENTS give no interval, and with fewer than MANY_PATIENTS it is widened by
# Student's t. docs/statistics.md has the error rates.
FEWEST_PATIENTS, MANY_PATIENTS = 10, 50
NO_INTERVAL = math.nan, math.nan
DIGITS = 3  # Scores are shown to this many decimals, and count as equal if they look equal.
_TAIL = 0.025
_SHUFFLES = 20


def bootstrap_weights(studies: int, resamples: int, seed: int) -> Floats:
    """How often each study is drawn, [1 + resamples, studies]. The first row is all ones."""
    if studies < 2:
        return np.ones((1, studies))
    random = np.random.default_rng([seed, 0])
    weights, even = np.ones((1 + resamples, studies)), np.full(studies, 1 / studies)
    for row in weights[1:]:  # Drawn at once, they would take twice the memory.
        row[:] = random.multinomial(studies, even)
    return weights


def patient_numbers(patients: Iterable[Any]) -> Patients:
    """Number patients as they first appear. A study with no patient id gets a new number."""
    numbers: dict[object, int] = {}
    keys = (object() if pd.isna(patient) or patient == "" else patient for patient in patients)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def patient_weights(patients: Iterable[Any], resamples: int, seed: int = 0) -> Floats:
    """As `bootstrap_weights`, but a patient is drawn with all of their studies."""
    numbers = patient_numbers(patients)
    weights = bootstrap_weights(len(set(numbers)), resamples, seed)
    return weights if weights.shape[1] == len(numbers) else weights.take(numbers, axis=1)


def fold_weights(folds: Iterable[Any]) -> NDArray[np.bool_]:
    """Weights that leave out each fold in turn, [folds, studies]. A single fold gives no row."""
    numbers = pd.factorize(pd.Series(list(folds), dtype=object))[0]
    left_out: NDArray[np.bool_] = numbers != np.unique(numbers)[:, None]
    return left_out if len(left_out) > 1 else left_out[:0]


def derangements(studies: int, seed: int) -> list[NDArray[np.int64]]:
    """Orders that leave no study in its place. Fewer than two studies have none."""
    random = np.random.default_rng([seed, 1])
    orders: list[NDArray[np.int64]] = []
    while studies > 1 and len(orders) < _SHUFFLES:
        order = random.permutation(studies)
        if (order != np.arange(studies)).all():
            orders.append(order)
    return orders


def chance_of_order(reports: Sequence[Hashable]) -> float:
    """The chance that a random order gives every study the report that it has, or an equal one."""
    unchanged = sum(math.lgamma(count + 1) for count in Counter(reports).values())
    return math.exp(unchanged - math.lgamma(len(reports) + 1))


def effective_count(patients: Patients) -> float:
    """Kish's count of patients, which is lower where a few of them have most of the studies."""
    studies = np.bincount(patients)
    return float(studies.sum() ** 2 / max((studies**2).sum(), 1))


def ratio(above: Floats, below: Floats, undefined: float = math.nan) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full_like(above, undefined), where=below > 0))


def weighted_mean(weights: Floats, per_study: Floats) -> Floats:
    """The mean for each row of `weights`, over the studies whose value is not NaN."""
    known = ~np.isnan(per_study)
    return ratio(weights @ np.where(known, per_study, 0.0), weights @ known)


def percentiles(estimates: Floats, tail: float = _TAIL) -> tuple[float, float]:
    """The percentile interval, over the resamples in which the score is defined."""
    resampled = estimates[1:][~np.isnan(estimates[1:])]
    if not len(resampled):
        return NO_INTERVAL
    low, high = np.quantile(resampled, (tail, 1 - tail))
    return float(low), float(high)


def interval(estimates: Floats, patients: Patients | None = None) -> tuple[float, float]:
    """The 95% interval of a score that rests on these patients' studies, if they allow one."""
    count = MANY_PATIENTS if patients is None else effective_count(patients)
    if count < FEWEST_PATIENTS:
        return NO_INTERVAL
    tail = _TAIL
    if count < MANY_PATIENTS:  # Hesterberg's expanded percentile interval.
        from scipy.special import ndtr, stdtrit  # Slow to import, and planning does without.

        tail = ndtr(stdtrit(count - 1, _TAIL) / math.sqrt(1 - 1 / count))
    return credible(estimates[0], *percentiles(estimates, tail))


def share_interval(estimates: Floats, hits: Floats, patients: Patients) -> tuple[float, float]:
    """The 95% interval of a share of studies. `hits` is 1, 0, or NaN where a study does not count.

    With few hits or few misses it is Clopper and Pearson's, since resamples then hardly vary.
    """
    from scipy.special import betaincinv

    counted = ~np.isnan(hits)
    if min(effective_count(patients[hits == kind]) for kind in (0, 1)) >= FEWEST_PATIENTS:
        return percentiles(estimates)
    if not counted.any():
        return NO_INTERVAL
    share, count = hits[counted].mean(), effective_count(patients[counted])
    right, wrong = share * count, (1 - share) * count
    low = betaincinv(right, wrong + 1, _TAIL) if right else 0
    return float(low), float(betaincinv(right + 1, wrong, 1 - _TAIL) if wrong else 1)


def credible(value: float, low: float, high: float) -> tuple[float, float]:
    """Drop an interval that has no width or misses its value, since its bootstrap has failed."""
    value, first, last = np.round([value, low, high], DIGITS)
    return (low, high) if first <= value <= last and first < last else NO_INTERVAL


def p_greater(differences: Floats) -> float:
    """One-sided p-value: the share of resamples at or below zero, and never 0."""
    resampled = differences[1:][~np.isnan(differences[1:])]
    if not len(resampled):
        return math.nan
    return (int((resampled <= 0).sum()) + 1) / (len(resampled) + 1)


def p_two_sided(differences: Floats) -> float:
    return float(np.minimum(2 * min(p_greater(differences), p_greater(-differences)), 1))
