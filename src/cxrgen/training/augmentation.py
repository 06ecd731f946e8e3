"""Random crops and turns of training films. They are never flipped, which would change sides."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from cxrgen.training.settings import Augmentation


def augment(films: Tensor, settings: Augmentation) -> Tensor:
    """uint8 [batch, views, size, size], each film moved in its own way and kept at that size."""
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
