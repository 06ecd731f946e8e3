"""Encoders that are a CNN alone: a visual vector, and the cells of the film as regions."""

import torch
from torch import Tensor, nn

from cxrgen.models.backbones import VIEWS, adapter, build_stem
from cxrgen.models.interfaces import Blueprint, Encoder, Encoding
from cxrgen.models.products import Linear


class CnnEncoder(Encoder):
    """The CNN branch of Hou et al., which reads the two views as two channels."""

    views = VIEWS  # How many the stem reads at once.

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        settings = blueprint.settings
        self.stem = build_stem(settings.backbone, self.views)
        self.dropout = nn.Dropout(settings.visual_dropout)
        self.adapter = adapter(self.stem.channels, 2 * settings.size)
        self.to_regions = Linear(2 * settings.size, settings.size)

    def cells(self, images: Tensor) -> Tensor:
        """[batch, cells, 2 * size]."""
        maps: Tensor = self.adapter(self.dropout(self.stem.maps(images)))
        return maps.flatten(2).transpose(1, 2)

    def forward(self, images: Tensor, concepts: Tensor) -> Encoding:
        cells = self.cells(images)
        return Encoding(cells.mean(dim=1), regions=self.to_regions(cells))


class PerViewEncoder(CnnEncoder):
    """One network reads each view alone, and their features are averaged (Li et al.)."""

    views = 1

    def view_cells(self, images: Tensor) -> Tensor:
        """[batch, views, cells, 2 * size]."""
        return torch.unflatten(super().cells(images.flatten(0, 1).unsqueeze(1)), 0, (-1, VIEWS))

    def cells(self, images: Tensor) -> Tensor:
        return self.view_cells(images).mean(dim=1)
