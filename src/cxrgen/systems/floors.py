"""Floors: systems that hand out training reports as they are, and learn no language."""

import random
import zlib
from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.models.backbones import FrozenBackbone
from cxrgen.models.settings import BackboneSettings
from cxrgen.settings_base import Settings
from cxrgen.systems.system import WrittenReport
from cxrgen.text.sentences import split_sentences

THUMBNAIL_SIDE = 16


class FloorDescription(Settings):
    floor: Literal["constant", "random", "nearest"]
    image_size: int
    seed: int
    backbone: BackboneSettings | None = None  # Of `nearest`. Without one it compares thumbnails.
    feature_size: int = 0


class Floor(nn.Module):
    mean: Tensor
    spread: Tensor
    directions: Tensor

    def __init__(self, description: FloorDescription, reports: Sequence[str]) -> None:
        super().__init__()
        self.description = description
        self.reports = list(reports)
        backbone = description.backbone
        self.backbone = FrozenBackbone(backbone) if backbone else nn.Identity()
        self.register_buffer("mean", torch.zeros(description.feature_size))
        self.register_buffer("spread", torch.ones(description.feature_size))
        self.register_buffer("directions", torch.zeros(len(reports), description.feature_size))

    def remember(self, features: Tensor) -> None:
        """Keep the training studies' features, standardised, in the order of the reports."""
        self.mean, self.spread = features.mean(dim=0), features.std(dim=0).clamp(min=1e-6)
        self.directions = self._direction(features)

    @torch.no_grad()
    def write(self, images: Tensor, concepts: Tensor) -> list[WrittenReport]:
        """Reports from films, or from cached features if there is a backbone."""
        if self.description.floor == "nearest":
            similarity = self._direction(flat_features(images)) @ self.directions.T
            rows = similarity.argmax(dim=1).tolist()
        else:
            # Drawn by a checksum of the films, so that a study gets one report however it is
            # batched. `constant` has only one report to draw.
            checksums = (zlib.crc32(films.cpu().numpy().tobytes()) for films in images)
            rows = [self._draw(checksum) for checksum in checksums]
        split = (split_sentences(self.reports[row]) for row in rows)
        return [WrittenReport(sentences, [True] * len(sentences)) for sentences in split]

    @torch.no_grad()
    def predict(self, films: Tensor) -> tuple[list[str], Tensor]:
        """As System.predict, with no probabilities."""
        concepts = torch.empty(len(films), 0)
        return [report.text for report in self.write(self.backbone(films), concepts)], concepts

    def _draw(self, checksum: int) -> int:
        return random.Random(f"{self.description.seed} {checksum}").randrange(len(self.reports))

    def _direction(self, features: Tensor) -> Tensor:
        return functional.normalize((features - self.mean) / self.spread, dim=1)


def flat_features(images: Tensor, side: int = THUMBNAIL_SIDE) -> Tensor:
    """[batch, features], from cached features or from thumbnails of uint8 films."""
    if images.dtype == torch.uint8:
        images = functional.adaptive_avg_pool2d(images.float(), side)
    return images.flatten(1)
