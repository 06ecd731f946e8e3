"""Image networks, either trained on both views at once or frozen and applied to each view.

A *stem* is the part of a branch that reads its input: the whole network if it is trained, or a
thin layer over cached features if it is frozen. Heads do not need to know which.
"""

from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.errors import CxrgenError
from cxrgen.models.settings import SMALL_BACKBONE, BackboneSettings

VIEWS = 2


def adapter(channels_in: int, channels_out: int, kernel: int = 1) -> nn.Sequential:
    """Convolution, batch norm and ReLU (Hou et al., section III-B1)."""
    return nn.Sequential(
        nn.Conv2d(channels_in, channels_out, kernel, padding="same", bias=False),
        nn.BatchNorm2d(channels_out),
        nn.ReLU(),
    )


class SmallNetwork(nn.Module):
    """Four convolutions: enough for phantoms. It offers the part of timm's interface in use."""

    num_features = head_hidden_size = 64

    def __init__(self) -> None:
        super().__init__()
        widths = (3, 16, 32, 48, self.num_features)
        self.layers = nn.Sequential(
            *(nn.Sequential(adapter(*pair, kernel=3), nn.MaxPool2d(2)) for pair in pairwise(widths))
        )

    def forward_features(self, images: Tensor) -> Tensor:
        maps: Tensor = self.layers(images)
        return maps

    def forward(self, images: Tensor) -> Tensor:
        return self.forward_features(images).amax(dim=(2, 3))


def create_network(settings: BackboneSettings, **timm_options: Any) -> Any:
    """The network without its classifier, with random weights unless `timm_options` load some."""
    if settings.name == SMALL_BACKBONE:
        return SmallNetwork()
    import timm  # Late: it takes seconds, which each of the demo's many jobs would pay.

    if not timm.is_model(settings.name):
        raise CxrgenError(
            f"Backbone '{settings.name}' is neither '{SMALL_BACKBONE}' nor a timm id."
        )
    if settings.name.startswith("vit_"):  # Else it takes only the size that it was trained at.
        timm_options |= {"dynamic_img_size": True, "dynamic_img_pad": True}
    if settings.frozen:
        last_stages = tuple(range(-settings.stages, 0))
        return timm.create_model(
            settings.name, features_only=True, out_indices=last_stages, **timm_options
        )
    return timm.create_model(settings.name, num_classes=0, **timm_options)


class FrozenBackbone(nn.Module):
    """Features of each view alone, from the last stages of a network that never trains."""

    def __init__(self, settings: BackboneSettings) -> None:
        super().__init__()
        self.network = create_network(settings).requires_grad_(False).eval()
        self.settings = settings

    def forward(self, films: Tensor) -> Tensor:
        """uint8 [batch, views, height, width] -> [batch, views, channels, grid, grid]."""
        pooled = pool_stages(self.stages(films.flatten(0, 1)), self.settings.grid)
        return torch.unflatten(pooled, 0, films.shape[:2])

    def stages(self, films: Tensor) -> list[Tensor]:
        """uint8 [films, height, width] -> each stage's [films, channels, rows, columns]."""
        device = next(self.parameters()).device
        mean, std = (
            torch.tensor(self.network.pretrained_cfg[key], device=device).view(-1, 1, 1)
            for key in ("mean", "std")
        )
        images = (films.to(device).unsqueeze(1) / 255 - mean) / std
        return list(self.network(images.contiguous(memory_format=torch.channels_last)))


def pool_stages(stages: list[Tensor], grid: int) -> Tensor:
    return torch.cat([functional.adaptive_avg_pool2d(maps, grid) for maps in stages], dim=1)


def flat_features(images: Tensor, thumbnail_side: int) -> Tensor:
    """[batch, features], from a frozen backbone's features or from thumbnails of uint8 films."""
    if images.dtype == torch.uint8:
        images = functional.adaptive_avg_pool2d(images.float(), thumbnail_side)
    return images.flatten(1)


class TrainedStem(nn.Module):
    """The paper's way: two views as two channels, adapted to the three that a backbone reads."""

    def __init__(self, settings: BackboneSettings, views: int = VIEWS) -> None:
        super().__init__()
        self.adapter = adapter(views, 3, kernel=3)
        self.network = create_network(settings)
        self.channels: int = self.network.num_features
        self.vector_size: int = self.network.head_hidden_size

    def maps(self, films: Tensor) -> Tensor:
        """uint8 [batch, views, height, width] -> [batch, channels, rows, columns]."""
        with _half_precision(films.device):
            maps: Tensor = self.network.forward_features(self._adapt(films))
        return maps.float()

    def vector(self, films: Tensor) -> Tensor:
        """What the network's own classifier would read, [batch, vector_size]."""
        with _half_precision(films.device):
            vector: Tensor = self.network(self._adapt(films))
        return vector.float()

    def _adapt(self, films: Tensor) -> Tensor:
        centred = (films / 127.5 - 1).contiguous(memory_format=torch.channels_last)
        images: Tensor = self.adapter(centred)
        return images


def _half_precision(device: torch.device) -> AbstractContextManager[Any]:
    """bf16 on a GPU that has it. The weights, and all that follows a backbone, stay in fp32."""
    if device.type != "cuda" or torch.cuda.get_device_capability(device) < (8, 0):
        return nullcontext()
    return torch.autocast("cuda", torch.bfloat16)


class CachedStem(nn.Module):
    """Standardises a FrozenBackbone's features, with the two views side by side as channels."""

    def __init__(self, settings: BackboneSettings, views: int = VIEWS) -> None:
        super().__init__()
        with torch.device("meta"):
            self.channels: int = views * sum(create_network(settings).feature_info.channels())
        self.vector_size = self.channels * settings.grid**2
        # Stages differ in scale by orders of magnitude, and cells of the grid in their mean.
        self.standardise = nn.BatchNorm1d(self.vector_size, affine=False)

    def maps(self, features: Tensor) -> Tensor:
        return self.vector(features).view(len(features), self.channels, *features.shape[-2:])

    def vector(self, features: Tensor) -> Tensor:
        vector: Tensor = self.standardise(features.flatten(1))
        return vector


def build_stem(settings: BackboneSettings, views: int = VIEWS) -> TrainedStem | CachedStem:
    return CachedStem(settings, views) if settings.frozen else TrainedStem(settings, views)
