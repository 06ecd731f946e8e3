"""The decoder of Hou et al. (section III-C): observations guide sentences, and MeSH terms words."""

from collections.abc import Iterator

from torch import Tensor

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.attention import ConceptAttention
from cxrgen.models.folded_cell import FoldedCell, folds, kept_while_fixed
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.products import LSTMCell
from cxrgen.models.topic_decoder import SentenceLoop, TopicDecoder
from cxrgen.models.word_decoder import WordDecoder


class SentenceDecoder(SentenceLoop):
    """Algorithm 1: the sentence LSTM, which attends to the observations."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.attention = ConceptAttention(len(OBSERVATIONS), size)
        self.cell = LSTMCell(size, size)

    def states(self, encoding: Encoding) -> Iterator[Tensor]:
        hidden, memory = encoding.visual.chunk(2, dim=1)
        evidence = self.attention.evidence(encoding.observations)
        folded = kept_while_fixed(self._fold) if folds(self.cell) else None
        while True:
            if folded:
                weights = self.attention.weights(evidence, hidden)
                hidden, memory = folded(folded.bias, weights, hidden, memory)
            else:
                hidden, memory = self.cell(self.attention(evidence, hidden), (hidden, memory))
            yield hidden

    def _fold(self) -> FoldedCell:
        return FoldedCell(self.cell, self.attention.embeddings)


class HierarchicalDecoder(TopicDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(
            blueprint, SentenceDecoder(blueprint.settings.size), WordDecoder(blueprint)
        )
