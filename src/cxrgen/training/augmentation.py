"""Random changes to training films, of kinds that leave their reports true."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from cxrgen.training.settings import Augmentation


def augment(films: Tensor, settings: Augmentation) -> Tensor:
    """Crop and turn each of uint8 [batch, views, size, size]. A flip would change the sides."""
    if settings == Augmentation():
        return films
    flat = films.flatten(0, 1).unsqueeze(1).float()
    turn, right, down = 2 * torch.rand(3, len(flat), device=films.device) - 1
    angle, room = turn * math.radians(settings.rotation), 1 - settings.crop
    cosine, sine = settings.crop * angle.cos(), settings.crop * angle.sin()
    moves = torch.stack([cosine, -sine, room * right, sine, cosine, room * down], dim=1)
    grid = functional.affine_grid(moves.view(-1, 2, 3), list(flat.shape), align_corners=False)
    moved = functional.grid_sample(flat, grid, padding_mode="border", align_corners=False)
    return moved.round().to(torch.uint8).view_as(films)


def vary_exposure(films: Tensor, most: float) -> Tensor:
    """Change the contrast and brightness of each uint8 film by up to this share."""
    contrast, brightness = most * (2 * torch.rand(2, len(films), device=films.device) - 1)
    shape = (-1, *[1] * (films.dim() - 1))
    varied: Tensor = (films - 127.5) * (1 + contrast.view(shape)) + 127.5 * (
        1 + brightness.view(shape)
    )
    return varied.round().clamp(0, 255).to(torch.uint8)
