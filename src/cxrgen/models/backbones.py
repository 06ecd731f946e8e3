"""Image networks, either trained on both views at once or frozen and applied to each view.

A *stem* is the part of a branch that reads its input: the whole network if it is trained, or a
thin layer over cached features if it is frozen. Heads do not need to know which.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from math import isqrt
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.errors import CxrgenError
from cxrgen.models.backbone_names import (
    REPACKAGED,
    SMALL_BACKBONE,
    is_transformers,
    timm_id,
    unknown_backbone,
)
from cxrgen.models.hub_network import HubNetwork
from cxrgen.models.products import Conv2d
from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.device import Precision, cpu_has_bf16, cpu_precision

VIEWS = 2


def adapter(channels_in: int, channels_out: int, kernel: int = 1) -> nn.Sequential:
    """Convolution, batch norm and ReLU (Hou et al., section III-B1)."""
    return nn.Sequential(
        Conv2d(channels_in, channels_out, kernel, padding="same", bias=False),
        nn.BatchNorm2d(channels_out),
        nn.ReLU(),
    )


class SmallNetwork(nn.Module):
    """Four convolutions: enough for phantoms. It offers the part of timm's interface in use."""

    num_features = head_hidden_size = 64

    def __init__(self) -> None:
        super().__init__()
        self.pretrained_cfg = {"mean": (0.5,) * 3, "std": (0.5,) * 3}
        widths = (3, 16, 32, 48, self.num_features)
        self.layers = nn.Sequential(
            *(nn.Sequential(adapter(*pair, kernel=3), nn.MaxPool2d(2)) for pair in pairwise(widths))
        )

    def forward_features(self, images: Tensor) -> Tensor:
        maps: Tensor = self.layers(images)
        return maps

    def forward(self, images: Tensor) -> Tensor:
        return self.forward_features(images).amax(dim=(2, 3))


def create_network(
    settings: BackboneSettings, pretrained: bool = False, source: dict[str, Any] | None = None
) -> Any:
    """The network without its classifier. `source` gives timm a `file` or a `state_dict`."""
    if settings.name == SMALL_BACKBONE:
        return SmallNetwork()
    if is_transformers(settings.name):
        return HubNetwork(settings, pretrained)
    return _timm_network(settings, pretrained, source or {})


def _timm_network(settings: BackboneSettings, pretrained: bool, source: dict[str, Any]) -> Any:
    """`source` says where the weights are, if timm is not to download them."""
    import timm  # Late: it takes seconds, which each of the demo's many jobs would pay.

    name, options, reads = timm_id(settings.name), dict[str, Any](), dict[str, Any]()
    if repackaged := REPACKAGED.get(settings.name):
        name, options = repackaged.timm_id, dict(repackaged.options)
        reads = {"input_size": (3, repackaged.size, repackaged.size), "fixed_input_size": True}
        reads |= {"mean": repackaged.mean, "std": repackaged.std}
        source = source | {"custom_load": False}
    elif not timm.is_model(name):
        raise unknown_backbone(name, timm.list_models())
    # These ViTs can take any size, so they read films at the cohort's.
    if name.startswith("vit_") and "relpos" not in name and not repackaged:
        reads = {"fixed_input_size": False}
        options |= {"dynamic_img_size": True, "dynamic_img_pad": True}
    options |= {"pretrained": pretrained, "pretrained_cfg_overlay": source or None}
    network: Any
    if not settings.frozen:
        network = timm.create_model(name, num_classes=0, **options)
    else:
        network = _last_stages(name, settings.stages, options)
    network.pretrained_cfg = network.pretrained_cfg | reads
    return network


def _last_stages(name: str, stages: int, options: dict[str, Any]) -> nn.Module:
    import timm

    try:
        last = tuple(range(-stages, 0))
        return timm.create_model(name, features_only=True, out_indices=last, **options)
    except (AssertionError, IndexError) as error:
        raise CxrgenError(f"'{name}' has fewer than {stages} stages.") from error


def normalised(films: Tensor, network: Any) -> Tensor:
    """uint8 [films, height, width] -> [films, channels, size, size], as it was trained."""
    mean, std = (
        torch.tensor(network.pretrained_cfg[key], device=films.device).view(-1, 1, 1)
        for key in ("mean", "std")
    )
    images = (resized(films.unsqueeze(1) / 255, network) - mean) / std
    return images.contiguous(memory_format=torch.channels_last)


def resized(images: Tensor, network: Any) -> Tensor:
    """Resize for a network that reads only one size. The film is never cropped."""
    reads = network.pretrained_cfg
    if not reads.get("fixed_input_size") or images.shape[2:] == tuple(reads["input_size"][1:]):
        return images
    return functional.interpolate(images, reads["input_size"][1:], mode="bilinear", antialias=True)


def as_maps(output: Tensor, channels: int, network: Any) -> Tensor:
    """[films, channels, rows, columns], from maps in either order, tokens or a vector."""
    if output.dim() == 2:
        return output[:, :, None, None]
    if output.dim() == 3:  # Class and register tokens come before the square of patches.
        side = isqrt(output.shape[1] - getattr(network, "num_prefix_tokens", 0))
        return torch.unflatten(output[:, -(side**2) :], 1, (side, side)).permute(0, 3, 1, 2)
    channels_last = getattr(network, "output_fmt", "") == "NHWC" or output.shape[1] != channels
    return output.permute(0, 3, 1, 2) if channels_last and output.shape[3] == channels else output


class FrozenBackbone(nn.Module):
    """Features of each view alone, from the last stages of a network that never trains."""

    def __init__(self, settings: BackboneSettings) -> None:
        super().__init__()
        self.network = create_network(settings).requires_grad_(False).eval()
        self.settings, self.cpu_precision = settings, cpu_precision()

    def forward(self, films: Tensor) -> Tensor:
        """uint8 [batch, views, height, width] -> [batch, views, channels, grid, grid]."""
        pooled = pool_stages(self.stages(films.flatten(0, 1)), self.settings.grid)
        return torch.unflatten(pooled, 0, films.shape[:2])

    def on_grids(self, films: NDArray[np.uint8], grids: Iterable[int]) -> list[NDArray[np.float32]]:
        """[films, height, width] -> [films, channels, grid, grid] for each grid, from one pass."""
        stages = self.stages(torch.from_numpy(films))
        return [pool_stages(stages, grid).cpu().numpy() for grid in grids]

    def stages(self, films: Tensor) -> list[Tensor]:
        """uint8 [films, height, width] -> each stage's [films, channels, rows, columns]."""
        network, device = self.network, next(self.parameters()).device
        with torch.autocast("cpu", torch.bfloat16, enabled=self.precision == "bf16"):
            stages = network(normalised(films.to(device), network))
        pairs = zip(stages, network.feature_info.channels(), strict=True)
        return [as_maps(output, channels, network).float() for output, channels in pairs]

    @property
    def precision(self) -> Precision:
        """The precision in which it computes on its present device. On a GPU, that is fp32."""
        return "bf16" if _cpu_bf16(self.cpu_precision, next(self.parameters()).device) else "fp32"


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
        self.cpu_precision = cpu_precision()
        self.adapter = adapter(views, 3, kernel=3)
        self.network = create_network(settings)
        self.channels: int = self.network.num_features
        self.vector_size: int = self.network.head_hidden_size

    def maps(self, films: Tensor) -> Tensor:
        """uint8 [batch, views, height, width] -> [batch, channels, rows, columns]."""
        with _half_precision(self.cpu_precision, films.device):
            output = self.network.forward_features(self._adapt(films))
        return as_maps(output, self.channels, self.network).float()

    def vector(self, films: Tensor) -> Tensor:
        """What the network's own classifier would read, [batch, vector_size]."""
        with _half_precision(self.cpu_precision, films.device):
            vector: Tensor = self.network(self._adapt(films))
        return vector.float()

    def _adapt(self, films: Tensor) -> Tensor:
        centred = resized(films / 127.5 - 1, self.network)
        images: Tensor = self.adapter(centred.contiguous(memory_format=torch.channels_last))
        return images


class ViewStem(nn.Module):
    """A trained network that reads each view alone, with its own normalisation."""

    def __init__(self, settings: BackboneSettings) -> None:
        super().__init__()
        self.cpu_precision = cpu_precision()
        self.network = create_network(settings)
        self.channels: int = VIEWS * self.network.num_features

    def maps(self, films: Tensor) -> Tensor:
        """The two views side by side as channels, as a CachedStem gives them."""
        with _half_precision(self.cpu_precision, films.device):
            output = self.network.forward_features(normalised(films.flatten(0, 1), self.network))
        maps = as_maps(output, self.network.num_features, self.network).float()
        return maps.reshape(len(films), self.channels, *maps.shape[2:])


def _half_precision(on_cpu: Precision, device: torch.device) -> AbstractContextManager[Any]:
    """bf16 where the device has it. The weights, and all that follows a backbone, stay in fp32."""
    on_gpu = device.type == "cuda" and torch.cuda.get_device_capability(device) >= (8, 0)
    if on_gpu or _cpu_bf16(on_cpu, device):
        return torch.autocast(device.type, torch.bfloat16)
    return nullcontext()


def _cpu_bf16(wanted: Precision, device: torch.device) -> bool:
    return device.type == "cpu" and wanted == "bf16" and cpu_has_bf16()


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
