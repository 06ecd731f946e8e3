"""From a regression's held-out scores: probabilities, what can be seen, and when to say it."""

from typing import NamedTuple

import torch
from scipy.optimize import minimize_scalar
from scipy.stats import mannwhitneyu, rankdata
from torch import Tensor
from torch.nn import functional

from cxrgen.methods.probes.probes import calibrate, calibrated_mixing

_ABOVE_PREVALENCE = 1.01  # A margin, so that rounding cannot pass the threshold.
# A score must beat chance at this level. It is strict because some sixty findings are tried.
_LEVEL = 0.002
_STEEPEST = 20  # Bounds the slope where the films separate the groups perfectly.
_USUAL_CEILING = 2.0  # In log-odds: where a ceiling stays if no study is scored high.


class Calibrated(NamedTuple):
    mixing: Tensor  # From scores to log-odds.
    intercepts: Tensor
    ceilings: Tensor  # A probability is its ceiling times the logistic of its log-odds.
    probabilities: Tensor  # Of the training studies, each held out.
    seen: Tensor  # Whether each column is ranked better than by chance.


def calibrate_observations(
    scores: Tensor, labels: Tensor, sources: Tensor, shared_weight: float
) -> Calibrated:
    mixing, intercepts = calibrated_mixing(scores, labels, shared_weight)
    log_odds = scores @ mixing + intercepts
    seen = [
        is_seen(*pair) for pair in zip(ranks_by_source(log_odds, sources).T, labels.T, strict=True)
    ]
    ceilings = torch.ones_like(intercepts)
    return Calibrated(mixing, intercepts, ceilings, log_odds.sigmoid(), torch.tensor(seen))


def calibrate_findings(
    scores: Tensor, labels: Tensor, sources: Tensor, shared_weight: float
) -> Calibrated:
    """Calibrate with a ceiling for each finding, since reports often omit even a plain one."""
    # The weight is halved, since a finding correlates with twice as many others as an observation.
    mixing, intercepts, ceilings, _, seen = calibrate_observations(
        scores, labels, sources, shared_weight / 2
    )
    if seen.any():
        log_odds = (scores @ mixing + intercepts)[:, seen]
        slopes, shifts, ceilings[seen] = _fit_ceilings(log_odds, labels[:, seen])
        mixing[:, seen] *= slopes
        intercepts[seen] = intercepts[seen] * slopes + shifts
    probabilities = ceilings * (scores @ mixing + intercepts).sigmoid()
    return Calibrated(mixing, intercepts, ceilings, probabilities, seen)


def _fit_ceilings(log_odds: Tensor, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Slopes, shifts and ceilings. A prior keeps a rare finding's ceiling near the shared one."""
    by_finding = torch.zeros(3, log_odds.shape[1], requires_grad=True)
    shared = torch.zeros((), requires_grad=True)
    optimiser = torch.optim.LBFGS([by_finding, shared], max_iter=100, line_search_fn="strong_wolfe")

    def values() -> tuple[Tensor, Tensor, Tensor]:
        return (
            by_finding[0].exp(),
            by_finding[1],
            (_USUAL_CEILING + shared + by_finding[2]).sigmoid(),
        )

    def loss() -> Tensor:
        optimiser.zero_grad()
        slopes, shifts, ceilings = values()
        probabilities = ceilings * (slopes * log_odds + shifts).sigmoid()
        total = functional.binary_cross_entropy(
            probabilities, labels.nan_to_num(), (~labels.isnan()).float(), reduction="sum"
        )
        total = total + by_finding[[0, 2]].square().sum() / 2 + shared.square() / 8
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)
    by_finding.requires_grad_(False)
    shared.requires_grad_(False)
    return values()


def calibrate_details(scores: Tensor, labels: Tensor, least_auc: float) -> Calibrated:
    """Calibrate each side or size on the reports that give one. An unseen one gets zero."""
    rows = []
    for column, true in zip(scores.T, labels.T, strict=True):
        given = ~true.isnan()
        auc, p_value = rank_test(column[given], true[given])
        if p_value < _LEVEL and auc >= least_auc:
            spread = float(column[given].std())
            slope, intercept = calibrate(column[given] / spread, true[given])
            rows.append((slope / spread, intercept))
        else:
            rows.append((0.0, -torch.inf))
    slopes, intercepts = torch.tensor(rows).T
    probabilities = (scores * slopes + intercepts).sigmoid()
    return Calibrated(slopes.diag(), intercepts, torch.ones_like(slopes), probabilities, slopes > 0)


def calibrate_groups(scores: Tensor, groups: Tensor) -> Tensor:
    """The slopes that turn each group's score into a change of its log-probability."""
    shares = groups.mean(dim=0)
    units = shares.rsqrt()  # A rare group's scores are small.

    def loss(slope: float) -> float:
        return float(functional.cross_entropy(shares.log() + slope * units * scores, groups))

    return float(minimize_scalar(loss, bounds=(0, _STEEPEST)).x) * units


def ranks_by_source(scores: Tensor, sources: Tensor) -> Tensor:
    """Ranks from 0 to 1 within each source, so that telling the hospital earns nothing."""
    ranks = torch.zeros_like(scores, dtype=torch.float64)
    for rows in (sources == source for source in set(sources.tolist())):
        ranks[rows] = torch.from_numpy(rankdata(scores[rows], axis=0) - 0.5).double() / rows.sum()
    return ranks


def is_seen(held_out: Tensor, labels: Tensor) -> bool:
    """Whether these scores rank the studies better than by chance."""
    return rank_test(held_out, labels)[1] < _LEVEL


def rank_test(scores: Tensor, labels: Tensor) -> tuple[float, float]:
    """The AUC, and how often chance would give one as high. NaN without both kinds of study."""
    present, absent = scores[labels == 1], scores[labels == 0]
    if not (len(present) and len(absent)):
        return torch.nan, torch.nan
    test = mannwhitneyu(present.double(), absent.double(), alternative="greater")
    return float(test.statistic) / len(present) / len(absent), float(test.pvalue)


def f1_thresholds(probabilities: Tensor, labels: Tensor) -> Tensor:
    # A probe that sees nothing would earn the most F1 by stating its finding for everyone.
    # That is right only where most have it: a likely finding must not be denied.
    lowest = (labels.mean(dim=0) * _ABOVE_PREVALENCE).clamp(max=0.5)
    return torch.maximum(best_thresholds(probabilities), lowest)


def best_thresholds(probabilities: Tensor) -> Tensor:
    """The thresholds that give the highest expected F1. Each is half of that F1."""
    ranked = probabilities.sort(dim=0, descending=True).values
    stated = torch.arange(1, len(ranked) + 1)[:, None]
    return (ranked.cumsum(dim=0) / (stated + ranked.sum(dim=0))).amax(dim=0)
