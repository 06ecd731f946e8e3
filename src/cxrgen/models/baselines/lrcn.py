"""LRCN (Donahue et al. 2015): the image enters at every step, at the second of two LSTMs."""

import torch
from torch import Tensor, nn

from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.word_loop import Rows, WordLoop


class LrcnWords(WordLoop):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.image_layer = blueprint.settings.lrcn_image_layer
        self.from_image = nn.Linear(2 * size, size)
        self.cells = nn.ModuleList(
            nn.LSTMCell(2 * size if layer == self.image_layer else size, size) for layer in (1, 2)
        )

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        image = self.from_image(start)
        return (image,), (torch.zeros_like(image),) * 4

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        below, states = embedded, list[Tensor]()
        for layer, cell in enumerate(self.cells, start=1):
            if layer == self.image_layer:
                below = torch.cat([below, context[0]], dim=1)
            below, memory = cell(below, state[2 * layer - 2 : 2 * layer])
            states += [below, memory]
        return below, tuple(states)


class LrcnDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, LrcnWords(blueprint))
