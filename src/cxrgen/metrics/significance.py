"""Paired tests over patients and over runs, and their correction for many claims.

Over several runs, the variance of a mean difference has two parts: the patients', from the
bootstrap of that mean, and the runs'. The second is the variance between seeds or, with folds,
between the folds' jackknife values, plus any effect of a seed that all folds share. That effect
rests on few seeds, and its own uncertainty is not counted in full. Runs differ partly through the
patients that they are tested on, so that share is taken out of the second part, down to zero.

A bootstrap of two to five runs is too narrow. So the p-value is averaged over the scaled inverse
chi-squared distribution of the runs' variance, with one degree of freedom fewer than there are
folds, or else seeds. Where patients add nothing this is Student's paired t-test, and where runs
agree it is the test over patients. Two systems with unequal numbers of seeds, both above one, have
their variances added, with the fewer degrees of freedom.

docs/statistics.md gives the error rates by simulation.
"""

import math
from typing import NamedTuple

import numpy as np

from cxrgen.metrics.resampling import (
    FEWEST_PATIENTS,
    MANY_PATIENTS,
    NO_INTERVAL,
    Floats,
    Patients,
    credible,
    effective_count,
    p_greater,
    p_two_sided,
    percentiles,
)

SIGNIFICANCE = 0.05
# Edges of slices of a distribution, which are finest where its tails decide a small p-value.
_EDGES = 1 / (1 + np.exp(-np.linspace(-25, 25, 501)))


class PairedTest(NamedTuple):
    difference: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    # The p-value without the floor of 1 / resamples. Holm's correction starts from it.
    p_tail: float = math.nan

    def reversed(self) -> "PairedTest":
        """The same test with its two sides swapped."""
        return self._replace(difference=0 - self.difference, low=0 - self.high, high=0 - self.low)


def paired_test(
    ours: Floats,
    theirs: Floats,
    counted: Patients,
    differing: Patients,
    folds: int = 0,
    one_sided: bool = False,
    least: float = 0,
) -> PairedTest:
    """The test of our mean over seeds less theirs, which claims no more than its patients allow.

    Each side has a row for each seed: the value, its resamples, and then its value with each of the
    `folds` left out. The sides rest on the `counted` studies, and differ on the `differing` ones.
    `least` is a bound on the p-value that the caller knows.
    """
    unpaired = None
    if len(ours) != len(theirs) and min(len(ours), len(theirs)) > 1:
        unpaired, theirs = theirs[:, : theirs.shape[1] - folds], theirs.mean(axis=0, keepdims=True)
    # Unrounded, two equal scores summed in different orders could differ "significantly".
    differences = np.round(ours - theirs, 12) + 0.0
    drawn, without_fold = np.split(differences, [differences.shape[1] - folds], axis=1)
    if len(drawn) > 1 or folds:
        test = over_runs(drawn, without_fold, one_sided, unpaired)
    else:
        test = over_patients(drawn[0], one_sided)
    if math.isnan(test.p_value):
        return test
    value, low, high, *p_values = test
    sides, count = 1 if one_sided else 2, effective_count(differing)
    # No p-value is below the sign test's: the chance that all differing patients favour one side.
    least = max(least, sides * 0.5 ** len(np.unique(differing)))
    if 1 < count < MANY_PATIENTS and (error := np.nanstd(drawn[:, 1:].mean(axis=0))):
        from scipy.special import stdtr, stdtrit

        error /= math.sqrt(1 - 1 / max(effective_count(counted), count))  # Bessel's correction.
        least = max(least, sides * stdtr(count - 1, -(value if one_sided else abs(value)) / error))
        margin = error * stdtrit(count - 1, 1 - SIGNIFICANCE / 2)
        low, high = min(low, value - margin), max(high, value + margin)
    ends = credible(value, low, high) if count >= FEWEST_PATIENTS else NO_INTERVAL
    return PairedTest(value, *ends, *(float(min(max(p, least), 1)) for p in p_values))


def over_patients(differences: Floats, one_sided: bool = False) -> PairedTest:
    """The percentile bootstrap of one run's `differences`: the value, then its resamples."""
    resampled = differences[1:][~np.isnan(differences[1:])]
    if np.isnan(differences[0]) or not len(resampled):
        return PairedTest(differences[0])
    p = tail = (p_greater if one_sided else p_two_sided)(differences)
    if (resampled > 0).all() or ((resampled < 0).all() and not one_sided):
        normal = _beyond(abs(differences[0]), resampled.std(keepdims=True), np.ones(1))
        tail = min(p, normal * (1 if one_sided else 2))
    return PairedTest(differences[0], *percentiles(differences), p, tail)


def over_runs(
    differences: Floats,
    without_fold: Floats,
    one_sided: bool = False,
    unpaired: Floats | None = None,
) -> PairedTest:
    """Test the mean over seeds, covering both the choice of patients and the luck of training.

    `differences` are [seeds, 1 + resamples]. `without_fold` is [seeds, folds], each with one
    fold's studies left out. Without folds it is empty, and there must be several seeds.
    If the rival has another number of seeds, the differences are from its mean, and `unpaired`
    holds its own estimates.
    """
    from scipy import optimize, special  # Slow to import, and one run does without.

    value = float(differences[:, 0].mean())
    resampled = differences[:, 1:][:, ~np.isnan(differences[:, 1:]).any(axis=0)]
    if math.isnan(value) or resampled.shape[1] < 2 or np.isnan(without_fold).any():
        return PairedTest(value)
    seeds, folds = without_fold.shape
    of_patients = resampled.mean(axis=0).var(ddof=1)
    if folds:
        # Jackknife values, since a score such as macro F1 is not the mean of its folds' scores.
        by_run = folds * differences[:, :1] - (folds - 1) * without_fold
        runs, between = folds, by_run.mean(axis=0).var(ddof=1) / folds
        counted_twice = of_patients  # Folds differ by their patients too.
        if seeds > 1:  # What a seed does to all folds alike does not show between them.
            residual = (by_run - by_run.mean(axis=0)).var(axis=1, ddof=1).sum() / (seeds - 1)
            between += max(0, by_run.mean(axis=1).var(ddof=1) - residual / folds) / seeds
    else:
        runs, (between, counted_twice) = seeds, _seed_variance(differences)
    if unpaired is not None:
        runs = min(runs, len(unpaired))
        between, counted_twice = np.add((between, counted_twice), _seed_variance(unpaired))
    # A few runs say little of their variance, so average over all that it may be, as t does.
    possible = between * (runs - 1) / special.chdtri(runs - 1, (_EDGES[1:] + _EDGES[:-1]) / 2)
    errors = np.sqrt(of_patients + np.maximum(0, possible - counted_twice))
    shares = np.diff(_EDGES)
    margin = 0.0
    if errors.any():
        margin = optimize.brentq(
            lambda x: 2 * _beyond(x, errors, shares) - SIGNIFICANCE, 0, 2 * errors.max()
        )
    p = _beyond(value, errors, shares) if one_sided else 2 * _beyond(abs(value), errors, shares)
    least = (1 if one_sided else 2) / (resampled.shape[1] + 1)  # As with one run.
    return PairedTest(value, value - margin, value + margin, min(max(p, least), 1), min(p, 1))


def holm(p_values: Floats, tails: Floats) -> Floats:
    """Holm's correction of the `tails`, but never below the raw p. A NaN is no claim."""
    claims = np.argsort(tails)[: np.count_nonzero(~np.isnan(tails))]
    corrected = np.full(len(p_values), np.nan)
    corrected[claims] = np.maximum.accumulate(tails[claims] * np.arange(len(claims), 0, -1))
    return np.asarray(np.clip(corrected, p_values, 1))


def _seed_variance(estimates: Floats) -> tuple[float, float]:
    """The variance of the mean over seeds, and the part of it that is due to the studies."""
    seeds = len(estimates)
    resampled = estimates[:, 1:][:, ~np.isnan(estimates[:, 1:]).any(axis=0)]
    of_studies = (resampled - resampled.mean(axis=0)).var(axis=1, ddof=1).sum()
    return estimates[:, 0].var(ddof=1) / seeds, of_studies / (seeds * (seeds - 1))


def _beyond(value: float, errors: Floats, shares: Floats) -> float:
    """The chance of `value` or more, in a mixture of normal distributions around zero."""
    if not errors.any():
        return float(value <= 0)
    distances = value / np.maximum(errors, 1e-100) / math.sqrt(2)
    return float(np.array(list(map(math.erfc, distances))) @ shares / 2)
