"""A stack of decoder layers as a word loop: trained on all steps at once, and decoded with a cache.

The context holds a mask of the prompt's real tokens, then the film's keys and values for each layer
that attends to it. The state holds each layer's keys and values so far, then any memory's state.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import cast

import torch
from torch import Tensor, nn

from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import NO_TOKEN, Blueprint, Encoding
from cxrgen.models.part_settings import TransformerDecoderSettings
from cxrgen.models.transformer.layers import (
    DecoderLayer,
    MultiHeadAttention,
    Norm,
    Packing,
    feed_forward,
    xavier,
)
from cxrgen.models.word_loop import Rows, WordLoop


class LayeredWords(WordLoop):
    def __init__(self, blueprint: Blueprint, layers: Iterable[DecoderLayer]) -> None:
        super().__init__(blueprint)
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(blueprint.settings.size)

    @abstractmethod
    def place(self, embedded: Tensor, positions: Tensor) -> Tensor:
        """The first layer's input, from [tokens, size] and [tokens]."""

    def remember(
        self, inputs: Tensor, rows_per_step: list[int], kept: Rows
    ) -> tuple[Tensor | None, Rows]:
        """What steers the norms at each token, and what to keep for the next step."""
        return None, kept

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        layers, rows = cast(Iterable[DecoderLayer], self.layers), len(start)
        film = sum((layer.to_film.read(encoding.regions) for layer in layers if layer.to_film), ())
        state: Rows = sum((layer.no_past(rows) for layer in layers), ())
        if not encoding.prompt.numel():
            return (start.new_empty(rows, 0, dtype=torch.bool), *film), state
        context, prompt = (encoding.prompt != NO_TOKEN, *film), encoding.prompt.T.clamp(min=0)
        embedded = self.embed(prompt.flatten())
        return context, self.read(embedded, [rows] * len(prompt), context, state)[1]

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        return self.read(embedded, [len(embedded)], context, state)

    def teacher_forced(
        self, previous: Tensor, rows_per_step: list[int], context: Rows, state: Rows
    ) -> Tensor:
        return self.read(self.stepper().embed(previous), rows_per_step, context, state)[0]

    def read(
        self, embedded: Tensor, rows_per_step: list[int], context: Rows, state: Rows
    ) -> tuple[Tensor, Rows]:
        """Take the packed tokens that follow those in `state` through every layer."""
        past, steps, cached = state[0].shape[2], len(rows_per_step), 2 * len(self.layers)
        packing = Packing.of(rows_per_step, embedded.device)
        positions, mask = _positions_and_mask(context[0], past, steps)
        hidden = self.place(embedded, packing.pack(positions))
        memory, kept = self.remember(hidden, rows_per_step, state[cached:])
        films, seen = zip(context[1::2], context[2::2], strict=True), list[Tensor]()
        for number, layer in enumerate(self.layers):
            film = next(films) if layer.to_film else None
            keys_values = state[2 * number : 2 * number + 2]
            hidden, keys_values = layer(hidden, packing, keys_values, mask, film, memory)
            seen += keys_values
        return self.norm(hidden), (*seen, *kept)


def _positions_and_mask(prompt: Tensor, past: int, steps: int) -> tuple[Tensor, Tensor | None]:
    """The positions of the steps after `past`, and what each may look at. None allows all.

    `prompt` is false where a row's prompt is padded on the left.
    """
    places = torch.arange(past + steps, device=prompt.device)
    padding = (~prompt).sum(dim=1, keepdim=True)
    positions = (places[past:] - padding).clamp(min=0)
    earlier = places <= places[past:, None]
    if not prompt.numel():
        return positions, earlier if steps > 1 else None
    itself = places == places[past:, None]  # So that padding has something to look at.
    return positions, earlier & (places >= padding)[:, None, None] | itself


class TransformerWords(LayeredWords):
    """The decoder of Vaswani et al. 2017, with its norms first, which is R2Gen's baseline."""

    def __init__(self, blueprint: Blueprint, norm: Callable[[int], Norm] = Norm) -> None:
        size = blueprint.settings.size
        shape = TransformerDecoderSettings.within(blueprint.settings).transformer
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
