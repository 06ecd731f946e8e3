"""What `grounded` sees in a study: linear probes, and where on the film they look."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.methods.probes.directions import THUMBNAIL_SIDE
from cxrgen.methods.probes.settings import ProbeSettings

_THUMBNAIL_CELLS = 8  # Across, in the evidence of a model that reads thumbnails.


class Outputs(NamedTuple):
    """What a head's columns are, in their order."""

    observations: Tensor
    findings: Tensor
    details: Tensor
    groups: Tensor


class Head(nn.Module):
    """Probes on some of a direction's columns."""

    weights: Tensor
    scales: Tensor  # Half precision holds the weights, each column scaled to at most 1.
    intercepts: Tensor
    ceilings: Tensor  # The highest probability of each finding.
    thresholds: Tensor  # Of the highest F1, for each observation and finding.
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
        """Probabilities."""
        values = directions @ self.weights.float() * self.scales + self.intercepts
        observations, findings, details, groups = values.split(self.sizes, dim=1)
        findings = self.ceilings * findings.sigmoid()
        return Outputs(observations.sigmoid(), findings, details.sigmoid(), groups.softmax(dim=1))


class FeatureLayout:
    """Where the frontal film lies in a direction: by backbone, view, channel and cell."""

    def __init__(self, settings: ProbeSettings, parts: Sequence[int]) -> None:
        readers = [(own.stages, own.grid, views) for own, views in settings.readers]
        self._blocks, is_frontal, rest = [], [], list(parts)
        for stages, grid, views in readers or [(1, THUMBNAIL_SIDE, 2)]:
            size, rest = sum(rest[:stages]), rest[stages * views :]
            self._blocks.append((size, grid))
            is_frontal.append(torch.arange(size * views) < size)
        self.frontal = torch.cat(is_frontal)
        self._cells = max((grid for _, grid, _ in readers), default=_THUMBNAIL_CELLS)

    def evidence(self, contributions: Tensor) -> Tensor:
        """What each cell adds to a score, from the frontal columns' terms. The most is 1."""
        total = torch.zeros(self._cells, self._cells)
        blocks = contributions.split([size for size, _ in self._blocks])
        for block, (_, grid) in zip(blocks, self._blocks, strict=True):
            cells = block.view(-1, grid, grid).sum(dim=0, keepdim=True)
            total += functional.adaptive_avg_pool2d(cells, self._cells)[0] * grid**2
        return total.clamp(min=0) / total.max().clamp(min=1e-12)


def single_films(images: Sequence[Tensor]) -> Tensor:
    """Which studies have one film, which then stands for both views."""
    views = images[0].flatten(2).float()
    return torch.isclose(views[:, 0], views[:, -1], rtol=1e-3, atol=1e-3).all(dim=1)
