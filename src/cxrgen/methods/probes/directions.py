"""A study's frozen features as one vector of unit length, its *direction*."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.methods.interface import Films, Studies
from cxrgen.methods.probes.settings import ProbeSettings
from cxrgen.models.backbones import VIEWS, FrozenBackbone, flat_features
from cxrgen.training.packed import PackedStudies
from cxrgen.training.weights import load_weights

THUMBNAIL_SIDE = 32
# This share of a part's mean spread is added to each spread, lest a flat feature be magnified.
SPREAD_FLOOR = 0.1


class FilmReader(nn.Module):
    """`images` are each backbone's features, or just the films if there is no backbone."""

    mean: Tensor
    spread: Tensor

    def __init__(self, settings: ProbeSettings, image_size: int, parts: list[int]) -> None:
        super().__init__()
        self.image_size, self.parts = image_size, parts
        self.views = [views for _, views in settings.readers]
        self.backbones = nn.ModuleList(FrozenBackbone(backbone) for backbone, _ in settings.readers)
        self.register_buffer("mean", torch.zeros(sum(parts)))
        self.register_buffer("spread", torch.zeros(sum(parts)))

    def load_backbones(self, files: Sequence[Path]) -> None:
        for backbone, weights in zip(self.backbones, files, strict=True):
            load_weights(backbone.get_submodule("network"), weights)

    def read(self, studies: Studies) -> Iterator[list[Tensor]]:
        """The images of each batch."""
        return (self.images(studies, films) for films in studies.films(self.image_size))

    def images(self, studies: Studies, films: Films) -> list[Tensor]:
        readers = zip(self.backbones, self.views, strict=True)
        features = [studies.features(backbone, films[:, :views]) for backbone, views in readers]
        return list(map(torch.tensor, features)) or [torch.tensor(films)]

    def standardise_by(self, blocks: Iterable[Tensor]) -> None:
        """Set the features' means and spreads, holding only one block of rows in memory."""
        count, (sums, squares) = 0, torch.zeros(2, sum(self.parts), dtype=torch.float64)
        for block in map(Tensor.double, blocks):
            count += len(block)
            sums += block.sum(0)
            squares += block.square().sum(0)
        variances = (squares - sums**2 / count).clamp(min=0) / max(count - 1, 1)
        spreads = variances.sqrt().float().split(self.parts)
        self.mean = (sums / count).float()
        self.spread = torch.cat([part + SPREAD_FLOOR * part.mean() for part in spreads]).clamp(1e-6)

    def direction(self, features: Tensor) -> Tensor:
        """Standardise the features to a vector of unit length, in which all parts weigh alike."""
        parts = ((features - self.mean) / self.spread).split(self.parts, dim=1)
        units = [functional.normalize(part, dim=1) for part in parts]
        return torch.cat(units, dim=1) / float(len(units) ** 0.5)


def images_of(studies: PackedStudies, rows: list[int]) -> list[Tensor]:
    return list(map(torch.from_numpy, studies.images(rows)))


def flatten(images: Sequence[Tensor]) -> Tensor:
    """[batch, features]: by backbone, then view, then stage."""
    return torch.cat([flat_features(tensor, THUMBNAIL_SIDE) for tensor in images], dim=1)


def part_sizes(settings: ProbeSettings) -> list[int]:
    """A part is one stage of one backbone, on one view."""
    sizes = []
    for backbone, views in settings.readers:
        with torch.device("meta"):
            stages = FrozenBackbone(backbone).network.feature_info.channels()
        sizes += [channels * backbone.grid**2 for channels in stages] * views
    return sizes or [THUMBNAIL_SIDE**2] * VIEWS
