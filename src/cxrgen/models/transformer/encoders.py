"""Encoders that give every cell of both views as a region, a *patch*."""

import torch
from torch import Tensor, nn

from cxrgen.models.backbones import VIEWS, CachedStem, ViewStem
from cxrgen.models.interfaces import Blueprint, Encoder, Encoding
from cxrgen.models.part_settings import LayerShape, TransformerEncoderSettings
from cxrgen.models.products import Linear
from cxrgen.models.transformer.layers import MultiHeadAttention, feed_forward, xavier


class PatchEncoder(Encoder):
    """One network reads each view, and one linear layer projects the patches of both."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        settings = blueprint.settings
        frozen = settings.backbone.frozen
        self.stem = CachedStem(settings.backbone) if frozen else ViewStem(settings.backbone)
        # Cached features cannot be augmented, so they are dropped out instead.
        self.dropout = nn.Dropout(settings.visual_dropout if frozen else 0)
        self.project = Linear(self.stem.channels // VIEWS, settings.size)

    def regions(self, images: Tensor) -> Tensor:
        """[batch, views * cells, size]."""
        maps = torch.unflatten(self.dropout(self.stem.maps(images)), 1, (VIEWS, -1))
        regions: Tensor = self.project(maps.flatten(3).transpose(2, 3).flatten(1, 2))
        return regions

    def forward(self, images: Tensor, concepts: Tensor) -> Encoding:
        regions = self.regions(images)
        by_view = torch.unflatten(regions, 1, (VIEWS, -1))
        return Encoding(by_view.mean(dim=2).flatten(1), regions=regions)


class EncoderLayer(nn.Module):
    def __init__(self, size: int, shape: LayerShape) -> None:
        super().__init__()
        self.attention_norm, self.mlp_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.attention = MultiHeadAttention(size, shape.heads, shape.dropout)
        self.mlp = feed_forward(size, shape.feed_forward, nn.ReLU(), shape.dropout)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, patches: Tensor) -> Tensor:
        normalised = self.attention_norm(patches)
        patches = patches + self.dropout(
            self.attention(normalised, self.attention.read(normalised))
        )
        updated: Tensor = patches + self.dropout(self.mlp(self.mlp_norm(patches)))
        return updated


class TransformerEncoder(PatchEncoder):
    """R2Gen's encoder: the patches attend to one another. They carry no positions."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        settings = blueprint.settings
        shape = TransformerEncoderSettings.within(settings).transformer
        self.layers = nn.Sequential(
            nn.ReLU(),
            nn.Dropout(settings.visual_dropout),
            *(EncoderLayer(settings.size, shape) for _ in range(shape.encoder_layers)),
            nn.LayerNorm(settings.size),
        )
        xavier(self.layers)

    def regions(self, images: Tensor) -> Tensor:
        regions: Tensor = self.layers(super().regions(images))
        return regions
