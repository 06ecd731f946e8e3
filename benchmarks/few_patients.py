"""How often tests and intervals are wrong on few patients, beside the plain bootstrap's.

docs/statistics.md sums up the results. error_rates.py covers hundreds of studies, seeds and folds.
"""

import argparse
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from cxrgen.metrics.probabilities import auc_estimates, widened_mean_auc
from cxrgen.metrics.resampling import (
    Floats,
    bootstrap_weights,
    chance_of_order,
    derangements,
    interval,
    percentiles,
    ratio,
    share_interval,
)
from cxrgen.metrics.significance import SIGNIFICANCE, over_patients, paired_test

SIZES = (3, 5, 8, 10, 20, 50)
RESAMPLES, MORE_STUDIES = 400, 100
RECALL, SEPARATION = 0.8, 1.5
AUC = ndtr(SEPARATION / np.sqrt(2))
# Whether the plain bootstrap was wrong in one trial, and whether we were. NaN: no interval.
Errors = tuple[float, float]


def rejected(ours: Floats, theirs: Floats, differing: Floats, least: float | None = None) -> Errors:
    """`least` is given for a test against shuffled reports."""
    patients, one_sided = np.arange(len(differing)), least is not None
    plain = over_patients(np.round(ours - theirs, 12), one_sided)
    test = paired_test(
        ours[None], theirs[None], patients, patients[differing != 0], 0, one_sided, least or 0
    )
    return plain.p_value < SIGNIFICANCE, test.p_value < SIGNIFICANCE


def missed(true: float, estimates: Floats, ours: tuple[float, float]) -> Errors:
    low, high = percentiles(estimates)
    return not low <= true <= high, np.nan if np.isnan(ours[0]) else not ours[0] <= true <= ours[1]


def equal_systems(random: Generator, size: int, weights: Floats) -> Errors:
    ours, theirs = random.beta(2, 4, (2, size))
    return rejected(weights @ ours / size, weights @ theirs / size, ours - theirs)


def seldom_differing(random: Generator, size: int, weights: Floats) -> Errors:
    gains = np.r_[random.choice([-1, 1], size), np.zeros(MORE_STUDIES)]
    return rejected(weights @ gains / len(gains), np.zeros(len(weights)), gains)


def random_order(random: Generator, size: int, weights: Floats) -> Errors:
    """The reports are the references in a random order. Each is of one of four kinds."""
    true = random.integers(4, size=size)
    written = random.permutation(true)
    moved = np.mean([true == written[order] for order in derangements(size, 0)], axis=0)
    hits, least = true == written, chance_of_order(true.tolist())
    return rejected(weights @ hits / size, weights @ moved / size, hits - moved, least)


def mean_score(random: Generator, size: int, weights: Floats) -> Errors:
    estimates = weights @ random.beta(2, 4, size) / size
    return missed(1 / 3, estimates, interval(estimates, np.arange(size)))


def skewed_score(random: Generator, size: int, weights: Floats) -> Errors:
    estimates = weights @ random.lognormal(0, 0.8, size) / size
    return missed(np.exp(0.32), estimates, interval(estimates, np.arange(size)))


def recall(random: Generator, size: int, weights: Floats) -> Errors:
    hits = np.r_[random.random(size) < RECALL, np.full(MORE_STUDIES, np.nan)]
    estimates = ratio(weights @ np.nan_to_num(hits), weights @ ~np.isnan(hits))
    return missed(RECALL, estimates, share_interval(estimates, hits, np.arange(len(hits))))


def _areas(random: Generator, positives: int, weights: Floats) -> Floats:
    labels = np.arange(weights.shape[1]) < positives
    order = random.permutation(len(labels))
    scores = random.normal(SEPARATION * labels)
    return auc_estimates(labels[order], scores[order], weights)


def auc(random: Generator, size: int, weights: Floats) -> Errors:
    estimates = _areas(random, size, weights)
    return missed(AUC, estimates, interval(estimates, np.arange(size)))


def mean_auc(random: Generator, size: int, weights: Floats) -> Errors:
    """Of four observations, of which two have one positive study and two have `size`."""
    supports = [1, 1, size, size]
    areas = np.ma.masked_invalid([_areas(random, count, weights) for count in supports])
    plain = areas.mean(axis=0).filled(np.nan)
    labels = [np.arange(weights.shape[1]) < count for count in supports]
    widened = widened_mean_auc(plain, labels, weights)
    return missed(AUC, plain, interval(widened, np.arange(sum(supports))))


# Each with the number of studies that it has beyond the patients who count.
DESIGNS: dict[str, tuple[Callable[[Generator, int, Floats], Errors], int]] = {
    "Test of equal systems": (equal_systems, 0),
    "The same, where 100 more patients get the same reports": (seldom_differing, MORE_STUDIES),
    "Test against shuffled, of reports in a random order": (random_order, 0),
    "Interval of a score like ROUGE-L": (mean_score, 0),
    "Interval of a skewed score, like CIDEr": (skewed_score, 0),
    "Interval of a recall of 0.8, by positives": (recall, MORE_STUDIES),
    "Interval of an AUC of 0.86, by positives": (auc, MORE_STUDIES),
    "Interval of a mean of two such AUCs and two with one positive": (mean_auc, MORE_STUDIES),
}


def error_rates(design: str, size: int, trials: int) -> Errors:
    trial, more = DESIGNS[design]
    random, weights = np.random.default_rng(0), bootstrap_weights(size + more, RESAMPLES, seed=0)
    errors = np.ma.masked_invalid([trial(random, size, weights) for _ in range(trials)])
    plain, ours = errors.astype(float).mean(axis=0).filled(np.nan)
    return plain, ours


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print("| patients |", " | ".join(map(str, SIZES)), "|")
    for design in DESIGNS:
        rates = (error_rates(design, size, trials) for size in SIZES)
        cells = (f"{100 * ours:.1f} ({100 * plain:.1f})" for plain, ours in rates)
        print(f"| {design} |", " | ".join(cells).replace("nan", "none"), "|", flush=True)
