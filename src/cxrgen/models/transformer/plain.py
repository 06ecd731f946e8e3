"""The transformer decoder of Vaswani et al. 2017, with its norms first, as R2Gen's baseline."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint
from cxrgen.models.transformer.layers import (
    DecoderLayer,
    MultiHeadAttention,
    Norm,
    feed_forward,
    xavier,
)
from cxrgen.models.transformer.words import LayeredWords


class TransformerWords(LayeredWords):
    def __init__(self, blueprint: Blueprint, norm: Callable[[int], Norm] = Norm) -> None:
        size, shape = blueprint.settings.size, blueprint.settings.transformer
        layers = (
            DecoderLayer(
                [norm(size) for _ in range(3)],
                MultiHeadAttention(size, shape.heads, shape.dropout),
                MultiHeadAttention(size, shape.heads, shape.dropout),
                feed_forward(size, shape.feed_forward, nn.ReLU(), shape.dropout),
                shape.dropout,
            )
            for _ in range(shape.layers)
        )
        super().__init__(blueprint, layers)
        self.input_dropout = nn.Dropout(shape.dropout)
        xavier(self)

    def place(self, embedded: Tensor, positions: Tensor) -> Tensor:
        size = embedded.shape[1]
        placed: Tensor = self.input_dropout(embedded * size**0.5 + sinusoids(positions, size))
        return placed


def sinusoids(positions: Tensor, size: int) -> Tensor:
    """[tokens] -> [tokens, size], with sines in the even columns and cosines in the odd ones."""
    rates = 10000 ** (-torch.arange(0, size, 2, device=positions.device) / size)
    angles = positions[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)[:, :size]


class TransformerDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, TransformerWords(blueprint))
