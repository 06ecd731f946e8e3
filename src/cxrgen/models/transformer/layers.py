"""Pre-norm transformer layers, shared by the plain transformer, R2Gen and GPT-2.

A batch of reports is *packed*: its tokens lie in one [tokens, size] matrix, so that linear layers
spend nothing on padding. Only attention sees them by row.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.models.products import Linear

# Keys and values, each [rows, heads, items, head size].
KeysValues = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Packing:
    """Where packed tokens stand in their rows. They run step by step, the longest row first."""

    rows: int
    steps: int
    places: Tensor | None = None  # In the flattened [steps, rows]. None: every place is filled.

    @classmethod
    def of(cls, rows_per_step: list[int], device: torch.device) -> Self:
        if rows_per_step[0] == rows_per_step[-1]:
            return cls(rows_per_step[0], len(rows_per_step))
        filled = torch.arange(rows_per_step[0]) < torch.tensor(rows_per_step)[:, None]
        places = filled.flatten().nonzero().squeeze(1).to(device)
        return cls(rows_per_step[0], len(rows_per_step), places)

    def pad(self, packed: Tensor) -> Tensor:
        """[tokens, size] -> [rows, steps, size]."""
        if self.places is not None:
            empty = packed.new_zeros(self.steps * self.rows, packed.shape[1])
            packed = empty.index_copy_(0, self.places, packed)
        return packed.view(self.steps, self.rows, -1).transpose(0, 1)

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.transpose(0, 1).flatten(0, 1)
        return flat if self.places is None else flat.index_select(0, self.places)


class MultiHeadAttention(nn.Module):
    def __init__(self, size: int, heads: int, dropout: float, item_size: int | None = None) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        inner = heads * -(-size // heads)  # Rounded up, so that any size takes any number of heads.
        self.to_queries = Linear(size, inner)
        self.to_keys_values = Linear(item_size or size, 2 * inner)
        self.to_output = Linear(inner, size)

    def split(self, projected: Tensor) -> KeysValues:
        """Split the output of `to_keys_values`, [rows, items, 2 * inner], by head."""
        keys, values = map(self._by_head, projected.chunk(2, dim=2))
        return keys, values

    def read(self, items: Tensor) -> KeysValues:
        """The keys and values of items [rows, items, size]."""
        return self.split(self.to_keys_values(items))

    def forward(
        self,
        hidden: Tensor,
        items: KeysValues,
        packing: Packing | None = None,
        mask: Tensor | None = None,
    ) -> Tensor:
        """`hidden` is [rows, steps, size], or packed. `mask` is true where a step may look."""
        queries = self.to_queries(hidden)
        mixed = functional.scaled_dot_product_attention(
            self._by_head(packing.pad(queries) if packing else queries),
            *items,
            attn_mask=mask,
            dropout_p=self.dropout if self.training else 0,
        )
        mixed = mixed.transpose(1, 2).flatten(2)
        output: Tensor = self.to_output(packing.pack(mixed) if packing else mixed)
        return output

    def _by_head(self, vectors: Tensor) -> Tensor:
        return torch.unflatten(vectors, 2, (self.heads, -1)).transpose(1, 2)


class Norm(nn.LayerNorm):
    """Layer normalisation. A subclass can steer it by the decoder's memory."""

    def steered(self, hidden: Tensor, memory: Tensor | None) -> Tensor:
        normalised: Tensor = self(hidden)
        return normalised


def feed_forward(size: int, inner: int, activation: nn.Module, dropout: float) -> nn.Sequential:
    return nn.Sequential(Linear(size, inner), activation, nn.Dropout(dropout), Linear(inner, size))


class DecoderLayer(nn.Module):
    """Attention to the earlier tokens, then to the film if the layer has it, then an MLP."""

    def __init__(
        self,
        norms: list[Norm],
        to_tokens: MultiHeadAttention,
        to_film: MultiHeadAttention | None,
        mlp: nn.Sequential,
        dropout: float,
    ) -> None:
        super().__init__()
        self.token_norm, self.film_norm, self.mlp_norm = norms
        self.to_tokens, self.to_film, self.mlp = to_tokens, to_film, mlp
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        hidden: Tensor,
        packing: Packing,
        past: KeysValues,
        mask: Tensor | None,
        film: KeysValues | None,
        memory: Tensor | None,
    ) -> tuple[Tensor, KeysValues]:
        """The packed tokens that follow `past`, and the keys and values of all of them so far."""
        normalised = self.token_norm.steered(hidden, memory)
        keys, values = self.to_tokens.split(packing.pad(self.to_tokens.to_keys_values(normalised)))
        seen = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        hidden = hidden + self.dropout(self.to_tokens(normalised, seen, packing, mask))
        if self.to_film:
            attended = self.to_film(self.film_norm.steered(hidden, memory), film, packing)
            hidden = hidden + self.dropout(attended)
        return hidden + self.dropout(self.mlp(self.mlp_norm.steered(hidden, memory))), seen

    def no_past(self, rows: int) -> KeysValues:
        projection = self.to_tokens.to_keys_values
        return self.to_tokens.split(projection.weight.new_empty(rows, 0, projection.out_features))


def xavier(module: nn.Module) -> None:
    for weight in module.parameters():
        if weight.dim() > 1:
            nn.init.xavier_uniform_(weight)
