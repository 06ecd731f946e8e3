"""Fitting `grounded`: two kernel ridge regressions, in closed form, on the training split alone."""

from typing import NamedTuple

import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.curve import STRICTNESSES
from cxrgen.methods.grounded.model import Grounded, GroundedDescription, flatten, part_sizes
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.wording import mine_wording
from cxrgen.training.packed import INFERENCE_BATCH_SIZE, PackedStudies

# Keeps a feature that hardly varies from being blown up, as a share of its part's mean spread.
SPREAD_FLOOR = 0.1
ABOVE_PREVALENCE = 1.01  # Clear of rounding.


class Fit(NamedTuple):
    model: Grounded
    held_out: Tensor  # Each training study's probabilities, from a regression on all the others.


def fit_grounded(
    settings: GroundedSettings, image_size: int, train: PackedStudies, seed: int
) -> Fit:
    """The backbones' weights are not loaded."""
    drawn = torch.randperm(len(train), generator=torch.Generator().manual_seed(seed))
    rows = sorted(drawn[: settings.max_studies].tolist())
    description = GroundedDescription(
        settings=settings, image_size=image_size, parts=part_sizes(settings)
    )
    reports = list(train.table["findings"][rows])
    model = Grounded(description, mine_wording(reports, settings.min_reports))
    kernel = _remember(model, flatten(images_of(train, rows)))
    model.reference_weights = _inverse(kernel, settings.wording_ridge)
    return Fit(model, _fit_probes(model, kernel, labels_of(train)[rows]))


def strictness_curve(model: Grounded, studies: PackedStudies) -> pd.DataFrame:
    """In the columns of the CURVE artifact."""
    kernel = torch.cat([model.kernel(images_of(studies, rows)) for rows in studies.batches()])
    true, probabilities = labels_of(studies)[:, 1:].bool(), model.probabilities(kernel)
    rows = []
    for strictness in sorted({*STRICTNESSES, model.strictness}):
        stated = model.decide(probabilities, strictness)
        counts = {"true": true, "stated": stated, "right": true & stated}
        rows.append(
            {"strictness": strictness, "chosen": strictness == model.strictness}
            | {"studies": len(true), **{name: int(each.sum()) for name, each in counts.items()}}
        )
    return pd.DataFrame(rows)


def images_of(studies: PackedStudies, rows: list[int]) -> list[Tensor]:
    return list(map(torch.from_numpy, studies.images(rows)))


def labels_of(studies: PackedStudies) -> Tensor:
    return torch.tensor(studies.table[list(OBSERVATIONS)].to_numpy(), dtype=torch.float32)


def _remember(model: Grounded, features: Tensor) -> Tensor:
    """Keep the training studies, and return their kernel with each other."""
    spreads = features.std(dim=0).split(model.description.parts)
    model.mean = features.mean(dim=0)
    model.spread = torch.cat([own + SPREAD_FLOOR * own.mean() for own in spreads]).clamp(min=1e-6)
    blocks = features.split(INFERENCE_BATCH_SIZE)
    model.memory = torch.cat([model.direction(block).half() for block in blocks])
    return model.kernel_of(model.memory.float())


def _inverse(kernel: Tensor, ridge: float) -> Tensor:
    return torch.inverse(kernel + ridge * torch.eye(len(kernel))).contiguous()


def _fit_probes(model: Grounded, kernel: Tensor, labels: Tensor) -> Tensor:
    """Calibrated on leave-one-out scores, which ridge regression gives without refitting."""
    settings = model.description.settings
    centred = labels - labels.mean(dim=0)
    inverse = _inverse(kernel, settings.finding_ridge)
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
    model.thresholds = torch.maximum(best_thresholds(probabilities), lowest)
    return probabilities


def best_thresholds(probabilities: Tensor) -> Tensor:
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
