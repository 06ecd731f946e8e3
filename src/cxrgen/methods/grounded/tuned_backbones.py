"""Copies of a backbone that score each cell of the frontal film for each finding.

Whether a finding is there is read by a probe on the tuned features, since the cells' own pooled
score ranked NIH's films worse.
"""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.probes.directions import SPREAD_FLOOR
from cxrgen.methods.probes.probes import StreamedRidge
from cxrgen.models.backbones import FrozenBackbone, pool_stages
from cxrgen.models.settings import BackboneSettings
from cxrgen.training.weights import load_weights

_STAGES = 2  # The last tells what is there, and the one before it tells where more finely.
# The first layers hold only this share of the weights, but would take a third of the time.
_FROZEN_SHARE = 0.05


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
