"""What hierarchical decoders share: a sentence LSTM makes topics, and each topic starts a sentence.

The sentence LSTM never reads the words, so all topics are made first and all sentences are then
written together. A vector of twice the size starts an LSTM as its hidden and its cell state.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.models.interfaces import Blueprint, Decisions, Decoder, Encoding, Level, Rollout
from cxrgen.models.part_settings import StopSettings
from cxrgen.models.products import Linear
from cxrgen.models.word_loop import WordLoop
from cxrgen.text.vocabulary import EOS, Report


class SentenceLoop(nn.Module, ABC):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.to_topic = Linear(size, 2 * size)  # W_tau
        self.to_stop = Linear(size, 1)  # W_s

    @abstractmethod
    def states(self, encoding: Encoding) -> Iterator[Tensor]:
        """The hidden state for each sentence, [batch, size], without end."""

    def forward(self, encoding: Encoding, steps: int) -> tuple[Tensor, Tensor]:
        """Topics [batch, steps, 2 * size] and stop logits [batch, steps]."""
        states = torch.stack(list(islice(self.states(encoding), steps)), dim=1)
        return torch.tanh(self.to_topic(states)), self.to_stop(states).squeeze(2)


@dataclass(frozen=True)
class Topics:
    """One row per sentence of the batch, in reading order."""

    vectors: Tensor
    study: Tensor
    position: Tensor

    def take(self, rows: Tensor) -> "Topics":
        return Topics(self.vectors[rows], self.study[rows], self.position[rows])


@dataclass(frozen=True)
class Sentences:
    words: list[list[int]]
    decisions: Decisions
    retrieved: frozenset[tuple[int, int]] = frozenset()


class TopicDecoder(Decoder):
    def __init__(self, blueprint: Blueprint, sentences: SentenceLoop, words: WordLoop) -> None:
        super().__init__()
        self.settings = blueprint.settings
        self.stop_threshold = StopSettings.within(blueprint.settings).stop_threshold
        self.sentences = sentences
        self.words = words

    def word_embedding(self) -> nn.Embedding:
        return self.words.embedding

    def losses(self, encoding: Encoding, reports: Sequence[Report]) -> dict[str, Tensor]:
        """Hou et al., Eq. 5 as `stop` and Eq. 6 as `word`."""
        vectors, stop_logits = self.sentences(encoding, max(map(len, reports)))
        counts = torch.tensor([len(report) for report in reports], device=vectors.device)
        topics = _first_topics(vectors, counts)
        is_last = (topics.position == counts[topics.study] - 1).to(stop_logits.dtype)
        stop = functional.binary_cross_entropy_with_logits(
            stop_logits[topics.study, topics.position], is_last, reduction="sum"
        )
        sentences = [sentence for report in reports for sentence in report]
        terms = {"stop": stop, **self.sentence_losses(topics, encoding, sentences)}
        return {name: term / len(reports) for name, term in terms.items()}

    def decode(self, encoding: Encoding, sample: bool) -> Rollout:
        vectors, stop_logits = self.sentences(encoding, self.settings.max_sentences)
        threshold = torch.rand_like(stop_logits) if sample else self.stop_threshold
        stops = stop_logits.sigmoid() > threshold
        stops[:, -1] = True
        counts = stops.int().argmax(dim=1) + 1  # The sentence that stops is still written.
        topics = _first_topics(vectors, counts)
        written = self.write_sentences(topics, encoding, sample)

        # The stop at the limit is forced, so it is no decision.
        free = topics.position < self.settings.max_sentences - 1
        study, position = topics.study[free], topics.position[free]
        chosen = functional.logsigmoid(torch.where(stops, stop_logits, -stop_logits))
        stop = Decisions.about_sentences(chosen[study, position], study, position, Level.STOP)
        sentences = iter(written.words)
        reports = [list(islice(sentences, count)) for count in counts.tolist()]
        return Rollout(reports, Decisions.join([written.decisions, stop]), written.retrieved)

    def sentence_losses(
        self, topics: Topics, encoding: Encoding, sentences: Sequence[list[int]]
    ) -> dict[str, Tensor]:
        """Named sums over the sentences."""
        targets = [[*words, EOS] for words in sentences]
        return {"word": self.words.loss(topics.vectors, encoding.take(topics.study), targets)}

    def write_sentences(self, topics: Topics, encoding: Encoding, sample: bool) -> Sentences:
        written = self.words.write(topics.vectors, encoding.take(topics.study), sample)
        row = written.decisions.study
        decisions = replace(
            written.decisions, study=topics.study[row], sentence=topics.position[row]
        )
        return Sentences([sentence for (sentence,) in written.texts], decisions)


def _first_topics(vectors: Tensor, counts: Tensor) -> Topics:
    positions = torch.arange(vectors.shape[1], device=counts.device)
    study, position = (positions < counts[:, None]).nonzero().unbind(dim=1)
    return Topics(vectors[study, position], study, position)
