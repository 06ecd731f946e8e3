"""Films as a network reads them, and its outputs as maps, whatever its family."""

from math import isqrt
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def normalised(films: Tensor, network: Any) -> Tensor:
    """uint8 [films, height, width] -> [films, channels, size, size], as it was trained."""
    mean, std = (
        torch.tensor(network.pretrained_cfg[key], device=films.device).view(-1, 1, 1)
        for key in ("mean", "std")
    )
    images = (resized(films.unsqueeze(1) / 255, network) - mean) / std
    return images.contiguous(memory_format=torch.channels_last)


def resized(images: Tensor, network: Any) -> Tensor:
    """To the network's own size, if it has one. The film is never cropped."""
    own = network.pretrained_cfg
    if not own.get("fixed_input_size") or images.shape[2:] == tuple(own["input_size"][1:]):
        return images
    return functional.interpolate(images, own["input_size"][1:], mode="bilinear", antialias=True)


def as_maps(output: Tensor, channels: int, network: Any) -> Tensor:
    """[films, channels, rows, columns], from maps in either order, tokens or a vector."""
    if output.dim() == 2:
        return output[:, :, None, None]
    if output.dim() == 3:  # Class and register tokens come before the square of patches.
        side = isqrt(output.shape[1] - getattr(network, "num_prefix_tokens", 0))
        return torch.unflatten(output[:, -(side**2) :], 1, (side, side)).permute(0, 3, 1, 2)
    channels_last = getattr(network, "output_fmt", "") == "NHWC" or output.shape[1] != channels
    return output.permute(0, 3, 1, 2) if channels_last and output.shape[3] == channels else output
