"""The linear probes of `grounded` as a model holds them, and where their features lie in a film."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.methods.probes.directions import THUMBNAIL_SIDE
from cxrgen.methods.probes.settings import ProbeSettings

_THUMBNAIL_CELLS = 8  # Across, in the evidence of a model that reads thumbnails.


class Outputs(NamedTuple):
    """A head's probabilities, in the order of its columns, and the log-odds behind them all."""

    observations: Tensor
    findings: Tensor
    details: Tensor
    groups: Tensor
    log_odds: Tensor


class Head(nn.Module):
    """Linear probes on some of a direction's columns."""

    weights: Tensor
    scales: Tensor  # Half precision holds the weights, each column scaled to at most 1.
    intercepts: Tensor
    ceilings: Tensor  # The highest probability of each finding.
    thresholds: Tensor  # Those that give the highest F1, for each observation and finding.
    seen: Tensor  # For each finding, whether the training split shows that it can be seen.

    def __init__(self, features: int, sizes: Sequence[int]) -> None:
        super().__init__()
        self.sizes = list(sizes)
        self.register_buffer("weights", torch.zeros(features, sum(sizes), dtype=torch.float16))
        self.register_buffer("scales", torch.zeros(sum(sizes)))
        self.register_buffer("intercepts", torch.zeros(sum(sizes)))
        self.register_buffer("thresholds", torch.zeros(sizes[0] + sizes[1]))
        self.register_buffer("ceilings", torch.zeros(sizes[1]))
        self.register_buffer("seen", torch.zeros(sizes[1], dtype=torch.bool))

    def set_weights(self, weights: Tensor) -> None:
        self.scales = weights.abs().amax(dim=0).clamp(min=1e-30)
        self.weights = (weights / self.scales).half()

    def forward(self, directions: Tensor) -> Outputs:
        """The probabilities for a batch of directions, [studies, features]."""
        values = directions @ self.weights.float() * self.scales + self.intercepts
        observations, findings, details, groups = values.split(self.sizes, dim=1)
        findings = self.ceilings * findings.sigmoid()
        return Outputs(
            observations.sigmoid(), findings, details.sigmoid(), groups.softmax(dim=1), values
        )


class FeatureLayout:
    """Where the frontal film lies in a direction: by backbone, view, channel and cell."""

    def __init__(self, settings: ProbeSettings, parts: Sequence[int]) -> None:
        readers = [(backbone.stages, backbone.grid, views) for backbone, views in settings.readers]
        self._blocks, is_frontal, rest = [], [], list(parts)
        for stages, grid, views in readers or [(1, THUMBNAIL_SIDE, 2)]:
            size, rest = sum(rest[:stages]), rest[stages * views :]
            self._blocks.append((size, grid))
            is_frontal.append(torch.arange(size * views) < size)
        self.frontal = torch.cat(is_frontal)
        self._cells = max((grid for _, grid, _ in readers), default=_THUMBNAIL_CELLS)

    def evidence(self, contributions: Tensor) -> Tensor:
        """How much each cell adds to a score, scaled to at most 1, from the frontal columns."""
        total = torch.zeros(self._cells, self._cells)
        blocks = contributions.split([size for size, _ in self._blocks])
        for block, (_, grid) in zip(blocks, self._blocks, strict=True):
            cells = block.view(-1, grid, grid).sum(dim=0, keepdim=True)
            total += functional.adaptive_avg_pool2d(cells, self._cells)[0] * grid**2
        return total.clamp(min=0) / total.max().clamp(min=1e-12)
