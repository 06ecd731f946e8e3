"""R2Gen (Chen et al. 2020): a relational memory of the words so far steers the decoder's norms."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.part_settings import R2GenSettings
from cxrgen.models.products import Linear
from cxrgen.models.transformer.layers import MultiHeadAttention, Norm, xavier
from cxrgen.models.transformer.words import TransformerWords
from cxrgen.models.word_loop import Rows


class RelationalMemory(nn.Module):
    def __init__(self, size: int, slots: int, heads: int) -> None:
        super().__init__()
        self.size, self.slots = size, slots
        self.attention = MultiHeadAttention(size, heads, dropout=0)
        self.mlp = nn.Sequential(Linear(size, size), nn.ReLU(), Linear(size, size), nn.ReLU())
        self.gates_from_word = Linear(size, 2 * size)  # W
        self.gates_from_memory = Linear(size, 2 * size)  # U
        xavier(self)

    def first(self, rows: int) -> Tensor:
        """[rows, slots, size]: an identity matrix, padded with zeros."""
        device = self.gates_from_word.weight.device
        return torch.eye(self.slots, self.size, device=device).expand(rows, -1, -1)

    def forward(self, words: Tensor, rows_per_step: list[int], memory: Tensor) -> Tensor:
        """The memory after each of the packed words: [tokens, size] -> [tokens, slots, size]."""
        # What depends on the word alone is computed for all steps at once.
        as_items = self.attention.to_keys_values(words)[:, None].split(rows_per_step)
        as_gates = self.gates_from_word(words)[:, None].split(rows_per_step)
        memories = []
        for item, gates in zip(as_items, as_gates, strict=True):
            if len(item) < len(memory):
                memory = memory[: len(item)]
            items = torch.cat([self.attention.to_keys_values(memory), item], dim=1)
            update = memory + self.attention(memory, self.attention.split(items))
            update = update + self.mlp(update)
            write, keep = (gates + self.gates_from_memory(memory.tanh())).sigmoid().chunk(2, dim=2)
            memory = torch.addcmul(keep * memory, write, update.tanh())
            memories.append(memory)
        return torch.cat(memories)


class MemoryNorm(Norm):
    """Memory-driven conditional layer normalisation: the memory shifts the gain and the bias."""

    def __init__(self, size: int, slots: int) -> None:
        super().__init__(size)
        self.to_gain, self.to_bias = (
            nn.Sequential(Linear(slots * size, size), nn.ReLU(), Linear(size, size))
            for _ in range(2)
        )
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.constant_(layer.bias, 0.1)

    def steered(self, hidden: Tensor, memory: Tensor | None) -> Tensor:
        normalised = functional.layer_norm(hidden, self.normalized_shape, eps=self.eps)
        gain, bias = self.weight + self.to_gain(memory), self.bias + self.to_bias(memory)
        return torch.addcmul(bias, gain, normalised)


class MemoryWords(TransformerWords):
    def __init__(self, blueprint: Blueprint) -> None:
        size, shape = blueprint.settings.size, R2GenSettings.within(blueprint.settings).transformer
        super().__init__(blueprint, partial(MemoryNorm, slots=shape.memory_slots))
        self.memory = RelationalMemory(size, shape.memory_slots, shape.heads)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        context, state = super().begin(start, encoding)
        return context, (*state, self.memory.first(len(start)))

    def remember(
        self, inputs: Tensor, rows_per_step: list[int], kept: Rows
    ) -> tuple[Tensor | None, Rows]:
        memories = self.memory(inputs, rows_per_step, kept[0])
        return memories.flatten(1), (memories[-rows_per_step[-1] :],)


class R2GenDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, MemoryWords(blueprint))
