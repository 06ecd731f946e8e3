"""Ridge regressions in closed form, which give leave-one-out values without refitting."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.probes.settings import ProbeSettings
from cxrgen.training.packed import PackedStudies

_JITTER = 1e-4  # Studies can be alike or even equal, and the basis must still have an inverse.
_ROWS_AT_ONCE = 1024


class Regression(NamedTuple):
    coefficients: Tensor  # From the kernel, [studies, targets].
    intercepts: Tensor
    held_out: Tensor  # Each training study's values, from a regression on all the others.


class StreamedRidge:
    """Ridge regression on any number of studies, in memory that grows only in step with it.

    The weights lie in the span of a `basis` of studies (Nystrom's method). With every study in the
    basis, that is kernel ridge regression exactly.
    """

    def __init__(self, basis: Tensor, blocks: Iterable[Tensor] | None = None) -> None:
        """`blocks` has the directions of all the studies, if the basis does not."""
        kernel = basis @ basis.T
        if not kernel.isfinite().all():
            raise CxrgenError("The films' features are not finite. Check the backbones' weights.")
        self._basis = basis
        self._factor = cholesky(kernel.double() + _JITTER * torch.eye(len(basis))).float()
        kernels = kernel.split(_ROWS_AT_ONCE) if blocks is None else (b @ basis.T for b in blocks)
        self._blocks = [solve_triangular(self._factor, rows.T, upper=False).T for rows in kernels]
        self._grams: dict[bytes, Tensor] = {}  # By the studies that are summed.

    def solve(self, targets: Tensor, ridge: float) -> tuple[Tensor, Tensor]:
        """Fit the centred targets. Give the weights on a direction, and the held-out values.

        A study's held-out values are what a regression on all the other studies would predict.
        A target that is NaN is unknown, and takes no part in the fit.
        """
        centred, sizes = targets - targets.nanmean(dim=0), list(map(len, self._blocks))
        weights, held_out = (
            torch.zeros(len(self._basis), targets.shape[1]),
            torch.zeros_like(targets),
        )
        for known, columns in by_known_studies(targets):
            gram = self._gram(known)
            inverse = torch.inverse(gram + ridge * torch.eye(len(gram))).float()
            pairs = list(zip(self._blocks, centred[:, columns].split(sizes), strict=True))
            fitted = inverse @ sum(block.T @ true.nan_to_num() for block, true in pairs)
            weights[:, columns] = fitted
            held_out[:, columns] = torch.cat(
                [_held_out(block, true, inverse, fitted) for block, true in pairs]
            )
        on_basis = solve_triangular(self._factor.T, weights, upper=True)
        return self._basis.T @ on_basis, held_out

    def _gram(self, known: Tensor) -> Tensor:
        if (key := known.numpy().tobytes()) not in self._grams:
            gram = self._grams[key] = torch.zeros_like(self._factor, dtype=torch.float64)
            for block, rows in zip(
                self._blocks, known.split(list(map(len, self._blocks))), strict=True
            ):
                gram += block[rows].T @ block[rows]
        return self._grams[key]


def _held_out(block: Tensor, true: Tensor, inverse: Tensor, weights: Tensor) -> Tensor:
    predicted, leverage = block @ weights, (block @ inverse * block).sum(1, keepdim=True)
    return torch.where(true.isnan(), predicted, true - (true - predicted) / (1 - leverage))


def by_known_studies(targets: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """For each set of columns that is known of the same studies: masks of those and of it."""
    patterns, pattern_of = (~targets.isnan()).unique(dim=1, return_inverse=True)
    return ((known, pattern_of == number) for number, known in enumerate(patterns.T))


def drawn_rows(train: PackedStudies, settings: ProbeSettings, seed: int) -> list[int]:
    """At least half have a report, if so many do, since only those can teach the wording."""
    drawn = torch.randperm(len(train), generator=torch.Generator().manual_seed(seed))
    has_report = torch.tensor(train.has_report)[drawn]
    reported, others = drawn[has_report], drawn[~has_report]
    others = others[: max(settings.max_studies // 2, settings.max_studies - len(reported))]
    return sorted([*reported[: settings.max_studies - len(others)].tolist(), *others.tolist()])


def labels_of(studies: PackedStudies) -> Tensor:
    """[studies, 14]. NaN where a collection does not give the label."""
    return torch.tensor(studies.table[list(OBSERVATIONS)].to_numpy(np.float32))


def regress(kernel: Tensor, targets: Tensor, ridge: float) -> Regression:
    """Fit a kernel ridge regression to the known targets, once their means are subtracted."""
    centred = targets - targets.nanmean(dim=0)
    coefficients, held_out = torch.zeros_like(targets), torch.zeros_like(targets)
    for known, columns in by_known_studies(targets):
        true, place = centred[known][:, columns], (known.nonzero(), columns.nonzero().T)
        inverse = torch.inverse(kernel[known][:, known] + ridge * torch.eye(len(true))).contiguous()
        coefficients[place] = fitted = inverse @ true
        held_out[:, columns] = kernel[:, known] @ fitted
        held_out[place] = true - fitted / inverse.diag()[:, None]
    return Regression(coefficients, torch.zeros(targets.shape[1]), held_out)


def fit_probes(kernel: Tensor, labels: Tensor, settings: ProbeSettings) -> Regression:
    """Fit a probe for each observation's log-odds, calibrated on the leave-one-out scores."""
    coefficients, _, held_out = regress(kernel, labels, settings.finding_ridge)
    mixing, intercepts = calibrated_mixing(held_out, labels, settings.shared_weight)
    return Regression(coefficients @ mixing, intercepts, held_out @ mixing + intercepts)


def calibrated_mixing(held_out: Tensor, labels: Tensor, weight: float) -> tuple[Tensor, Tensor]:
    """The matrix and intercepts that turn a regression's scores into log-odds."""
    mixing = _sharing(held_out, labels, weight)
    scores = held_out @ mixing
    if not scores.isfinite().all():
        raise CxrgenError(
            "A probe's score is not finite. Check the backbones' weights, and `shared_weight`."
        )
    slopes, intercepts = torch.tensor(list(map(calibrate, scores.T, labels.T))).T
    return mixing * slopes, intercepts


def _sharing(scores: Tensor, labels: Tensor, weight: float) -> Tensor:
    """Standardises each score, and adds those of the observations that tend to come with it."""
    spread = scores.std(dim=0)
    companions = torch.corrcoef(labels[~labels.isnan().any(dim=1)].T).nan_to_num().fill_diagonal_(0)
    mixing: Tensor = torch.eye(len(spread)) + weight * companions
    return torch.where(spread > 0, 1 / spread, 0)[:, None] * mixing


def calibrate(scores: Tensor, labels: Tensor) -> tuple[float, float]:
    """Platt's slope and intercept. Scores that rank no better than chance give the prevalence."""
    scores, labels = scores[~labels.isnan()], labels[~labels.isnan()]
    if 0 < labels.sum() < len(labels):
        fitted = LogisticRegression().fit(scores[:, None].double().numpy(), labels.numpy())
        if (slope := float(fitted.coef_[0, 0])) > 0:
            return slope, float(fitted.intercept_[0])
    return 0.0, float(labels.mean().logit())
