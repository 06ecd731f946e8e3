"""What captioning decoders share: one word LSTM writes the whole report from the visual vector."""

from collections.abc import Sequence

from torch import Tensor, nn

from cxrgen.models.interfaces import Blueprint, Decoder, Encoding, Rollout
from cxrgen.models.word_loop import WordLoop
from cxrgen.text.vocabulary import BOS, EOS, Report


class FlatDecoder(Decoder):
    def __init__(self, blueprint: Blueprint, words: WordLoop) -> None:
        super().__init__()
        self.max_sentences = blueprint.settings.max_sentences
        self.words = words

    def word_embedding(self) -> nn.Embedding:
        return self.words.embedding

    def losses(self, encoding: Encoding, reports: Sequence[Report]) -> dict[str, Tensor]:
        targets = [
            [*(token for words in report for token in (*words, EOS)), BOS] for report in reports
        ]
        return {"word": self.words.loss(encoding.visual, encoding, targets) / len(reports)}

    def decode(self, encoding: Encoding, sample: bool) -> Rollout:
        written = self.words.write(encoding.visual, encoding, sample, self.max_sentences)
        return Rollout(written.texts, written.decisions)
