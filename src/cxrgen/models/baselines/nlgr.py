"""The decoder of NLGR-CCR (Liu et al. 2019): topics from the visual vector, words by sentinel."""

from collections.abc import Iterator

from torch import Tensor, nn

from cxrgen.models.baselines.adaatt import SentinelWords
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.topic_decoder import SentenceLoop, TopicDecoder


class PlainSentences(SentenceLoop):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.cell = nn.LSTMCell(2 * size, size)

    def states(self, encoding: Encoding) -> Iterator[Tensor]:
        state = None
        while True:
            state = self.cell(encoding.visual, state)
            yield state[0]


class NlgrDecoder(TopicDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        sentences = PlainSentences(blueprint.settings.size)
        super().__init__(blueprint, sentences, SentinelWords(blueprint))
