"""The floor `nearest`: the report of the training study whose films are the most alike."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.errors import CxrgenError
from cxrgen.methods.floors.model import Floor, FloorDescription
from cxrgen.methods.interface import Description, Studies
from cxrgen.models.backbones import FrozenBackbone, flat_features
from cxrgen.training.packed import PackedStudies
from cxrgen.training.weights import WEIGHTS_FILE, load_weights, save_weights

THUMBNAIL_SIDE = 16
_DRIFT = 0.05  # In another precision, the mean of the features moves by about 1% of its length.


class Nearest(Floor, nn.Module):
    mean: Tensor
    spread: Tensor
    directions: Tensor  # The training studies' features, standardised, in the reports' order.

    def __init__(
        self, description: FloorDescription, reports: Sequence[str], stored: bool = False
    ) -> None:
        """`stored`: the weights hold the studies' features, as those of formats 1 and 2 do."""
        nn.Module.__init__(self)
        Floor.__init__(self, description, reports)
        self.backbone = FrozenBackbone(description.backbone) if description.backbone else None
        self.register_buffer("mean", torch.zeros(description.feature_size))
        self.register_buffer("spread", torch.ones(description.feature_size))
        directions = torch.zeros(len(reports), description.feature_size)
        self.register_buffer("directions", directions, persistent=stored)

    @classmethod
    def fit(cls, description: FloorDescription, train: PackedStudies, weights: Path | None) -> Self:
        features = _features(train)
        sized = description.model_copy(update={"feature_size": features.shape[1]})
        floor = cls(sized, list(train.table["findings"]))
        floor.mean, floor.spread = features.mean(dim=0), features.std(dim=0).clamp(min=1e-6)
        floor.directions = floor._direction(features)
        if floor.backbone and weights:
            load_weights(floor.backbone.network, weights)
        return floor

    def choose(self, studies: Studies) -> Iterator[int]:
        for films in studies.films(self.description.image_size):
            images = torch.tensor(
                studies.features(self.backbone, films) if self.backbone else films
            )
            cosines = self._direction(flat_features(images, THUMBNAIL_SIDE)) @ self.directions.T
            yield from cosines.argmax(dim=1).tolist()

    def save(self, folder: Path) -> Description:
        save_weights(self, folder / WEIGHTS_FILE)
        return super().save(folder)

    @classmethod
    def load(cls, description: FloorDescription, train: PackedStudies, folder: Path) -> Self:
        """Without arrays in `train`, the folder is one that holds the studies' features."""
        floor = cls(description, list(train.table["findings"]), stored=not train.arrays)
        load_weights(floor, folder / WEIGHTS_FILE)
        if train.arrays:
            features = _features(train)
            mean = features.mean(dim=0)
            if mean.shape != floor.mean.shape or (mean - floor.mean).norm() > _DRIFT * mean.norm():
                raise CxrgenError(
                    f"{folder} was fitted on other films or features than its cohort has now. "
                    "Fit it again, with `cxrgen store retrain` and `cxrgen run`."
                )
            floor.directions = floor._direction(features)
        return floor.eval()

    def _direction(self, features: Tensor) -> Tensor:
        return functional.normalize((features - self.mean) / self.spread, dim=1)


def _features(train: PackedStudies) -> Tensor:
    batches = (torch.from_numpy(train.images(rows)[0]) for rows in train.batches())
    return torch.cat([flat_features(images, THUMBNAIL_SIDE) for images in batches])
