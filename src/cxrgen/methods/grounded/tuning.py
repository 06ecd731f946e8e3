"""Copies of a backbone, tuned to score each cell of the frontal film for each finding.

Each copy leaves out one fold of the patients. So every training study has scores from a copy that
never saw it, and the probabilities are calibrated on those.

Whether a finding is there is read by a probe on the tuned features, since the cells' own pooled
score ranked NIH's films worse. Films are never flipped, which would change sides.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.settings import GroundedSettings, Tuning
from cxrgen.methods.grounded.targets import Targets, all_details
from cxrgen.methods.grounded.writing.statements import statements
from cxrgen.methods.interface import Inputs
from cxrgen.methods.probes.directions import SPREAD_FLOOR
from cxrgen.methods.probes.probes import StreamedRidge
from cxrgen.models.backbones import FrozenBackbone, pool_stages
from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.device import choose_device
from cxrgen.training.augmentation import augment, vary_exposure
from cxrgen.training.loop import Measures, Objective, fit, make_optimizer
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import Schedule
from cxrgen.training.weights import load_weights

_STAGES = 2  # The last tells what is there, and the one before it tells where more finely.
# The first layers hold only this share of the weights, but would take a third of the time.
_FROZEN_SHARE = 0.05
_WARMUP = 0.15  # The share of the training in which the rates rise.
_MOST_WEIGHT = 10  # Of a study that has a rare finding, against one that lacks it.
# For each side: which of a finding's `Scores.features` speaks of it, and with what sign.
_SIDES = {"left": (1, 1), "right": (1, -1), "bilateral": (2, -1)}


class Scores(NamedTuple):
    """[films, columns], for each observation and finding."""

    present: Tensor
    left: Tensor  # That it lies on the patient's left, which is the film's right.

    @classmethod
    def of(cls, cells: Tensor) -> Self:
        """Pool [films, columns, height, width] softly, so that one cell can carry a lesion."""
        half = cells.shape[-1] // 2
        left, right = (part.logsumexp((2, 3)) for part in (cells[..., -half:], cells[..., :half]))
        return cls(cells.logsumexp((2, 3)) - np.log(cells[0, 0].numel()), left - right)

    def features(self) -> Tensor:
        """What the probes read: each finding, its side, and how much it lies on one side."""
        return torch.cat([self.present, self.left, self.left.abs()], dim=1)


class CellNetwork(nn.Module):
    """Its cells give the map and the side. Whether a finding is there is left to a probe."""

    mean: Tensor  # Of each channel's average over a film.
    spread: Tensor
    probes: Tensor
    # These standardise the `Scores` of the studies it left out, to put all copies on one scale.
    centres: Tensor
    scales: Tensor

    def __init__(self, backbone: BackboneSettings, columns: int) -> None:
        super().__init__()
        self.backbone = FrozenBackbone(backbone.model_copy(update={"stages": _STAGES}))
        channels = self.backbone.network.feature_info.channels()
        self.heads = nn.ModuleList(nn.Linear(size, columns, bias=False) for size in channels)
        self.intercepts = nn.Parameter(torch.zeros(columns))
        self.register_buffer("mean", torch.zeros(sum(channels)))
        self.register_buffer("spread", torch.ones(sum(channels)))
        self.register_buffer("probes", torch.zeros(sum(channels), columns))
        self.register_buffer("centres", torch.zeros(len(Scores._fields), 1, columns))
        self.register_buffer("scales", torch.ones(len(Scores._fields), 1, columns))

    def start_from(self, weights: Path) -> None:
        load_weights(self.backbone.network, weights)
        for head in self.heads.parameters():
            nn.init.zeros_(head)
        layers = list(self.backbone.parameters())
        before = np.cumsum([layer.numel() for layer in layers])
        for layer, share in zip(layers, before / before[-1], strict=True):
            layer.requires_grad_(bool(share > _FROZEN_SHARE))

    def forward(self, films: Tensor) -> tuple[Tensor, Tensor]:
        """Of uint8 films: log-odds, [films, columns, height, width], and each channel's average."""
        stages = self.backbone.stages(films)
        cells = self.intercepts[:, None, None]
        for head, stage in zip(self.heads, stages, strict=True):
            scores = head(functional.layer_norm(stage.movedim(1, -1), stage.shape[1:2]))
            size = stages[0].shape[2:]
            cells = cells + functional.interpolate(scores.movedim(-1, 1), size, mode="bilinear")
        return cells, pool_stages(stages, 1).flatten(1)

    def scores(self, cells: Tensor, averages: Tensor) -> Scores:
        present = self._direction(averages) @ self.probes
        return Scores(*self.scales * (torch.stack([present, Scores.of(cells).left]) - self.centres))

    def fit_probes(
        self, averages: Tensor, left: Tensor, true: Tensor, left_out: Tensor, ridge: float
    ) -> Tensor:
        """Fit on every training study. Gives the `Scores` of those `left_out`, each held out."""
        self.mean, spread = averages.mean(dim=0), averages.std(dim=0)
        self.spread = (spread + SPREAD_FLOOR * spread.mean()).clamp(1e-6)
        regression = StreamedRidge(torch.eye(len(spread)), [self._direction(averages)])
        self.probes, present = regression.solve(true, ridge)
        held_out = torch.stack([present, left])[:, left_out].nan_to_num()
        self.scales = 1 / held_out.std(dim=1, keepdim=True).clamp(1e-6)
        self.centres = held_out.mean(dim=1, keepdim=True)
        return self.scales * (held_out - self.centres)

    def _direction(self, averages: Tensor) -> Tensor:
        return functional.normalize((averages - self.mean) / self.spread, dim=1)


class TunedBackbones(nn.Module):
    FEATURES_OF_COLUMN = 3  # See `Scores.features`.

    def __init__(self, settings: GroundedSettings, columns: int) -> None:
        super().__init__()
        backbone, _ = settings.readers[-1]
        self.networks = [CellNetwork(backbone, columns) for _ in range(settings.tuning.folds)]
        self.copies = nn.ModuleList(self.networks)

    @torch.no_grad()
    def forward(self, films: Tensor) -> tuple[Tensor, Tensor]:
        """The mean of the copies' features, and of their cells."""
        outputs = [network(films) for network in self.networks]
        pairs = zip(self.networks, outputs, strict=True)
        features = torch.stack([network.scores(*output).features() for network, output in pairs])
        cells = torch.stack([cells for cells, _ in outputs])
        return features.mean(dim=0).cpu(), cells.mean(dim=0).cpu()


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
