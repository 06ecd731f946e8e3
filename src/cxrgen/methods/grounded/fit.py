"""Fitting `grounded`: two kernel ridge regressions, in closed form, on the training split alone."""

from typing import NamedTuple

import pandas as pd
import torch
from torch import Tensor

from cxrgen.methods.films.directions import flatten, images_of, part_sizes
from cxrgen.methods.films.probes import drawn_rows, fit_probes, labels_of, ridge_inverse
from cxrgen.methods.grounded.curve import STRICTNESSES
from cxrgen.methods.grounded.model import Grounded, GroundedDescription
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.wording import mine_wording
from cxrgen.training.packed import INFERENCE_BATCH_SIZE, PackedStudies

ABOVE_PREVALENCE = 1.01  # Clear of rounding.


class Fit(NamedTuple):
    model: Grounded
    held_out: Tensor  # Each training study's probabilities, from a regression on all the others.


def fit_grounded(
    settings: GroundedSettings, image_size: int, train: PackedStudies, seed: int
) -> Fit:
    """The backbones' weights are not loaded."""
    rows = drawn_rows(train, settings, seed)
    description = GroundedDescription(
        settings=settings, image_size=image_size, parts=part_sizes(settings)
    )
    reports = list(train.table["findings"][rows])
    model = Grounded(description, mine_wording(reports, settings.min_reports))
    kernel = _remember(model, flatten(images_of(train, rows)))
    model.reference_weights = ridge_inverse(kernel, settings.wording_ridge)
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


def _remember(model: Grounded, features: Tensor) -> Tensor:
    """Keep the training studies, and return their kernel with each other."""
    model.standardise_by(features)
    blocks = features.split(INFERENCE_BATCH_SIZE)
    model.memory = torch.cat([model.direction(block).half() for block in blocks])
    return model.kernel_of(model.memory.float())


def _fit_probes(model: Grounded, kernel: Tensor, labels: Tensor) -> Tensor:
    model.probes, model.intercepts, held_out = fit_probes(
        kernel, labels, model.description.settings
    )
    probabilities = held_out.sigmoid()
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
