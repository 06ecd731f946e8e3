"""Tuning the copies of a backbone.

Each copy leaves out one fold of the patients. So every training study has scores from a copy that
never saw it, and the probabilities are calibrated on those. Films are never flipped, which would
change sides.
"""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.settings import GroundedSettings, Tuning
from cxrgen.methods.grounded.targets import Targets, all_details
from cxrgen.methods.grounded.tuned_backbones import Scores, TunedBackbones
from cxrgen.methods.grounded.writing.statements import statements
from cxrgen.methods.interface import Inputs
from cxrgen.runtime.device import choose_device
from cxrgen.training.augmentation import augment, vary_exposure
from cxrgen.training.loop import Measures, Objective, fit, make_optimizer
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import Schedule

_WARMUP = 0.15  # The share of the training in which the rates rise.
_MOST_WEIGHT = 10  # Of a study that has a rare finding, against one that lacks it.
# For each side: which of a finding's `Scores.features` speaks of it, and with what sign.
_SIDES = {"left": (1, 1), "right": (1, -1), "bilateral": (2, -1)}


class Tuned(NamedTuple):
    backbones: TunedBackbones
    held_out: Tensor  # Each training study's features, from the copy that left it out.

    def blend(self, weight: float) -> Tensor:
        """What those features add to the probes of the observations, findings and details."""
        names, details = [*OBSERVATIONS, *statements()], all_details()
        blend = torch.zeros(
            TunedBackbones.FEATURES_OF_COLUMN, len(names), len(names) + len(details)
        )
        blend[0].fill_diagonal_(1)
        for column, detail in enumerate(details, len(names)):
            if detail.value in _SIDES:
                feature, sign = _SIDES[detail.value]
                blend[feature, names.index(detail.finding), column] = sign
        return weight * blend.flatten(0, 1)


class _TuningObjective(Objective):
    name, monitor, higher_is_better = "Tuning", "loss", False

    def __init__(
        self,
        tuned: TunedBackbones,
        tuning: Tuning,
        films: PackedStudies,
        true: Scores,
        folds: Tensor,
    ) -> None:
        """`true` has ones and zeros, and NaN for what is unknown."""
        self.module = self.tuned = tuned
        self.tuning, self.films, self.folds, self.train_size = tuning, films, folds, len(films)
        self.device = next(tuned.parameters()).device
        self.true = Scores(*(values.to(self.device) for values in true))
        self.weights = []  # For each copy: of a study that has each finding.
        for fold, network in enumerate(tuned.networks):
            shares = self.true.present[folds != fold].nanmean(dim=0).nan_to_num()
            log_odds = shares.logit(eps=1e-3)
            self.weights.append((-log_odds / 2).exp().clamp(max=_MOST_WEIGHT))
            network.intercepts.data = log_odds + self.weights[fold].log()

    def make_optimizer(self, schedule: Schedule) -> torch.optim.Optimizer:
        backbones = nn.ModuleList(network.backbone for network in self.tuned.networks)
        return make_optimizer(self.module, schedule, backbones)

    def before_step(self, optimizer: torch.optim.Optimizer, epochs: float) -> None:
        done, tuning = epochs / self.tuning.epochs, self.tuning
        rates = (tuning.head_learning_rate, tuning.learning_rate)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / _WARMUP, (1 - done) / (1 - _WARMUP))

    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        films = augment(self.frontal(rows), self.tuning.augmentation)
        films = vary_exposure(films, self.tuning.exposure)
        return self._loss(films, rows, held_out=False), {}

    def validate(self) -> Measures:
        """Nothing is chosen by this, so one batch is enough to show a training that diverges."""
        rows = next(self.films.batches())
        return {"loss": self._loss(self.frontal(rows), rows, held_out=True).item()}

    def frontal(self, rows: list[int]) -> Tensor:
        return torch.from_numpy(self.films.images(rows)[0][:, :1]).to(self.device)

    def _loss(self, films: Tensor, rows: list[int], held_out: bool) -> Tensor:
        total = torch.zeros((), device=self.device)
        for fold, network in enumerate(self.tuned.networks):
            if (own := (self.folds[rows] == fold) == held_out).any():
                scores = Scores.of(network(films[own, 0])[0])
                true = Scores(*(values[rows][own] for values in self.true))
                total = total + _known_loss(scores.present, true.present, self.weights[fold])
                total = total + _known_loss(scores.left, true.left)
        return total / len(rows)


def _known_loss(log_odds: Tensor, true: Tensor, weights: Tensor | None = None) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        log_odds, true.nan_to_num(), ~true.isnan(), reduction="sum", pos_weight=weights
    )


def tune(settings: GroundedSettings, films: PackedStudies, inputs: Inputs) -> Tuned:
    """`films` has every training study, with or without a report."""
    tuning, targets = settings.tuning, Targets.of(films)
    sides = functional.pad(targets.on_left(), (len(OBSERVATIONS), 0), value=torch.nan)
    true = Scores(torch.cat([targets.observations, targets.findings], dim=1), sides)
    torch.manual_seed(inputs.seed)
    folds = patient_folds(list(films.table["patient_id"]), tuning.folds)
    tuned = TunedBackbones(settings, true.present.shape[1])
    for network in tuned.networks:
        network.start_from(inputs.files["backbones"][-1])
    tuned.to(choose_device(inputs.device))
    objective = _TuningObjective(tuned, tuning, films, true, folds)
    schedule = Schedule(
        batch_size=tuning.batch_size,
        weight_decay=tuning.weight_decay,
        min_epochs=tuning.epochs,
        max_epochs=tuning.epochs,
    )
    fit(objective, schedule, inputs.checkpoints)

    held_out = torch.zeros(len(Scores._fields), *true.present.shape)
    for fold, network in enumerate(tuned.requires_grad_(False).networks):
        batches = tqdm(list(films.batches()), "Tuned features", unit="batch")
        outputs = (network(objective.frontal(rows)[:, 0]) for rows in batches)
        read = [(averages.cpu(), Scores.of(cells).left.cpu()) for cells, averages in outputs]
        averages, left = map(torch.cat, zip(*read, strict=True))
        held_out[:, folds == fold] = network.cpu().fit_probes(
            averages, left, true.present, folds == fold, settings.finding_ridge
        )
    return Tuned(tuned.to(objective.device), Scores(*held_out).features())


def patient_folds(patients: Sequence[str], count: int) -> Tensor:
    """A fold for each study, drawn by patient."""
    numbers, distinct = pd.factorize(pd.Series(patients))
    if len(distinct) < 2 * count:
        raise CxrgenError(f"Tuning in {count} folds needs {2 * count} training patients.")
    return (torch.randperm(len(distinct)) % count)[numbers]
