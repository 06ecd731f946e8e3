"""AdaAtt (Lu et al. 2017): a sentinel from the cell state joins the regions in one softmax."""

import torch
from torch import Tensor, nn

from cxrgen.models.attention import Attention, mix
from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.word_loop import Rows, WordLoop


class SentinelWords(WordLoop):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.from_image = nn.Linear(2 * size, size)
        self.cell = nn.LSTMCell(size, size)
        self.to_gate = nn.Linear(2 * size, size)
        self.attention = Attention(size, size)
        self.to_sentinel_key = nn.Linear(size, size, bias=False)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        keys = self.attention.to_keys(encoding.regions)
        return (self.from_image(start), encoding.regions, keys), start.chunk(2, dim=1)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        image, regions, keys = context
        step_input = embedded + image
        hidden, memory = self.cell(step_input, state)
        gate = self.to_gate(torch.cat([step_input, state[0]], dim=1)).sigmoid()
        sentinel = gate * memory.tanh()
        keys = torch.cat([keys, self.to_sentinel_key(sentinel)[:, None]], dim=1)
        weights = self.attention.scores(keys, hidden).softmax(dim=1)
        attended = mix(regions, weights[:, :-1]) + weights[:, -1:] * sentinel
        return attended + hidden, (hidden, memory)


class AdaAttDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, SentinelWords(blueprint))
