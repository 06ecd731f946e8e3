"""Att2in (Rennie et al. 2017): the attended feature enters the cell candidate, not the gates."""

import torch
from torch import Tensor, nn

from cxrgen.models.attention import Attention
from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.word_loop import Rows, WordLoop


class Att2inWords(WordLoop):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.attention = Attention(size, size)
        self.from_text = nn.Linear(2 * size, 4 * size)  # Three gates, then the candidate.
        self.from_attended = nn.Linear(size, size, bias=False)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        context = (encoding.regions, self.attention.to_keys(encoding.regions))
        return context, torch.zeros_like(start).chunk(2, dim=1)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        hidden, memory = state
        *gates, candidate = self.from_text(torch.cat([embedded, hidden], dim=1)).chunk(4, dim=1)
        write, forget, output = map(torch.sigmoid, gates)
        candidate = candidate + self.from_attended(self.attention(*context, hidden))
        memory = forget * memory + write * candidate.tanh()
        hidden = output * memory.tanh()
        return hidden, (hidden, memory)


class Att2inDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, Att2inWords(blueprint))
