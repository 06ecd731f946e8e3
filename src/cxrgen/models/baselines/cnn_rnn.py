"""CNN-RNN (Vinyals et al. 2015): the image only starts the LSTM."""

from torch import Tensor, nn

from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.word_loop import Rows, WordLoop


class PlainWords(WordLoop):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.cell = nn.LSTMCell(blueprint.settings.size, blueprint.settings.size)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        return (), start.chunk(2, dim=1)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        state = self.cell(embedded, state)
        return state[0], state


class CnnRnnDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, PlainWords(blueprint))
