"""Fitting `grounded`: two kernel ridge regressions, in closed form, on the training split alone."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from cxrgen.errors import CxrgenError
from cxrgen.grounded.settings import GroundedSettings
from cxrgen.grounded.system import Grounded, GroundedDescription, flatten, part_sizes
from cxrgen.grounded.wording import mine_wording
from cxrgen.training.studies import INFERENCE_BATCH_SIZE, Studies

# Keeps a feature that hardly varies from being blown up, as a share of its part's mean spread.
SPREAD_FLOOR = 0.1
ABOVE_PREVALENCE = 1.01  # Clear of rounding.


class Fit(NamedTuple):
    model: Grounded
    held_out: Tensor  # Each training study's probabilities, from a regression on all the others.


def fit_grounded(
    settings: GroundedSettings, image_size: int, train: Sequence[Studies], seed: int
) -> Fit:
    """`train` is the same studies once for each backbone. The backbones' weights are not loaded."""
    drawn = torch.randperm(len(train[0]), generator=torch.Generator().manual_seed(seed))
    rows = sorted(drawn[: settings.max_studies].tolist())
    description = GroundedDescription(
        settings=settings, image_size=image_size, parts=part_sizes(settings)
    )
    reports = list(train[0].table["findings"][rows])
    model = Grounded(description, mine_wording(reports, settings.min_reports))
    likeness = _remember(model, flatten([each.images(rows) for each in train]))
    model.unmixing = _inverse(likeness, settings.wording_ridge)
    return Fit(model, _fit_probes(model, likeness, train[0].observations[rows]))


def _remember(model: Grounded, features: Tensor) -> Tensor:
    """Keep the training studies, and return their likeness to each other."""
    spreads = features.std(dim=0).split(model.description.parts)
    model.mean = features.mean(dim=0)
    model.spread = torch.cat([own + SPREAD_FLOOR * own.mean() for own in spreads]).clamp(min=1e-6)
    blocks = features.split(INFERENCE_BATCH_SIZE)
    model.memory = torch.cat([model.direction(block).half() for block in blocks])
    return model.likeness_of(model.memory.float())


def _inverse(likeness: Tensor, ridge: float) -> Tensor:
    return torch.inverse(likeness + ridge * torch.eye(len(likeness))).contiguous()


def _fit_probes(model: Grounded, likeness: Tensor, labels: Tensor) -> Tensor:
    """Calibrated on leave-one-out scores, which ridge regression gives without refitting."""
    settings = model.description.settings
    centred = labels - labels.mean(dim=0)
    inverse = _inverse(likeness, settings.finding_ridge)
    coefficients = inverse @ centred
    held_out = centred - coefficients / inverse.diag()[:, None]
    mixing = _sharing(held_out, labels, settings.shared_weight)
    scores = held_out @ mixing
    if not scores.isfinite().all():
        raise CxrgenError(
            "grounded: a score is not finite. Check its backbones' weights, and `shared_weight`."
        )
    slopes, model.intercepts = torch.tensor(list(map(_calibrate, scores.T, labels.T))).T
    model.probes = coefficients @ mixing * slopes
    probabilities: Tensor = (scores * slopes + model.intercepts).sigmoid()
    # A probe that sees nothing would earn the most F1 by stating its finding for everyone.
    # That is right only where most have it: a likely finding must not be denied.
    lowest = (labels.mean(dim=0) * ABOVE_PREVALENCE).clamp(max=0.5)
    model.bars = torch.maximum(best_bars(probabilities), lowest)
    return probabilities


def best_bars(probabilities: Tensor) -> Tensor:
    """The thresholds that give the highest expected F1. Each is half of that F1."""
    ranked = probabilities.sort(dim=0, descending=True).values
    stated = torch.arange(1, len(ranked) + 1)[:, None]
    return (ranked.cumsum(dim=0) / (stated + ranked.sum(dim=0))).amax(dim=0)


def _sharing(scores: Tensor, labels: Tensor, weight: float) -> Tensor:
    """Standardises each score, and adds those of the observations that tend to come with it."""
    spread = scores.std(dim=0)
    companions = torch.corrcoef(labels.T).nan_to_num().fill_diagonal_(0)
    mixing: Tensor = torch.eye(len(spread)) + weight * companions
    return torch.where(spread > 0, 1 / spread, 0)[:, None] * mixing


def _calibrate(scores: Tensor, labels: Tensor) -> tuple[float, float]:
    """Platt's slope and intercept. Scores that rank no better than chance give the prevalence."""
    if 0 < labels.sum() < len(labels):
        fitted = LogisticRegression().fit(scores[:, None].double().numpy(), labels.numpy())
        if (slope := float(fitted.coef_[0, 0])) > 0:
            return slope, float(fitted.intercept_[0])
    return 0.0, float(labels.mean().logit())
