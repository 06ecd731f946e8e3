"""The decoder of Hou et al. (section III-C): a sentence LSTM whose topics start a word LSTM.

The sentence LSTM never reads the words, so all topics are made first and all sentences are then
written together. A vector of twice the size starts an LSTM as its hidden and its cell state.
"""

from collections.abc import Sequence
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.concept_attention import ConceptAttention
from cxrgen.models.interfaces import Blueprint, Decisions, Decoder, Encoding, Level, Rollout
from cxrgen.models.word_decoder import WordDecoder
from cxrgen.text.vocabulary import Report


class SentenceDecoder(nn.Module):
    """Algorithm 1, for a fixed number of steps."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.attention = ConceptAttention(len(OBSERVATIONS), size)
        self.cell = nn.LSTMCell(size, size)
        self.to_topic = nn.Linear(size, 2 * size)  # W_tau
        self.to_stop = nn.Linear(size, 1)  # W_s

    def forward(self, encoding: Encoding, steps: int) -> tuple[Tensor, Tensor]:
        """Topics [batch, steps, 2 * size] and stop logits [batch, steps]."""
        hidden, memory = encoding.visual.chunk(2, dim=1)
        evidence = self.attention.evidence(encoding.observations)
        states = []
        for _ in range(steps):
            hidden, memory = self.cell(self.attention(evidence, hidden), (hidden, memory))
            states.append(hidden)
        stacked = torch.stack(states, dim=1)
        return torch.tanh(self.to_topic(stacked)), self.to_stop(stacked).squeeze(2)


class HierarchicalDecoder(Decoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.settings = blueprint.settings
        self.sentences = SentenceDecoder(blueprint.settings.size)
        self.words = WordDecoder(blueprint)

    def word_embedding(self) -> nn.Embedding:
        return self.words.embedding

    def losses(self, encoding: Encoding, reports: Sequence[Report]) -> dict[str, Tensor]:
        """Eq. 5 as `stop` and Eq. 6 as `word`."""
        topics, stop_logits = self.sentences(encoding, max(map(len, reports)))
        counts = torch.tensor([len(report) for report in reports], device=topics.device)
        study, position = _sentence_places(counts)
        is_last = (position == counts[study] - 1).to(stop_logits.dtype)
        stop = functional.binary_cross_entropy_with_logits(
            stop_logits[study, position], is_last, reduction="sum"
        )
        sentences = [sentence for report in reports for sentence in report]
        word = self.words.loss(topics[study, position], encoding.mesh[study], sentences)
        return {"stop": stop / len(reports), "word": word / len(reports)}

    def decode(self, encoding: Encoding, sample: bool) -> Rollout:
        topics, stop_logits = self.sentences(encoding, self.settings.max_sentences)
        bar = torch.rand_like(stop_logits) if sample else self.settings.stop_threshold
        stops = stop_logits.sigmoid() > bar
        stops[:, -1] = True
        counts = stops.int().argmax(dim=1) + 1  # The sentence that stops is still written.
        study, position = _sentence_places(counts)
        written = self.words.write(topics[study, position], encoding.mesh[study], sample)

        word_decisions = Decisions(
            written.log_probability,
            study[written.row],
            position[written.row],
            torch.full_like(written.row, Level.WORD),
        )
        # The stop at the limit is forced, so it is no decision.
        free = position < self.settings.max_sentences - 1
        chosen = functional.logsigmoid(torch.where(stops, stop_logits, -stop_logits))
        stop_decisions = Decisions(
            chosen[study[free], position[free]],
            study[free],
            position[free],
            torch.full_like(study[free], Level.STOP),
        )
        sentences = iter(written.words)
        reports = [list(islice(sentences, count)) for count in counts.tolist()]
        return Rollout(reports, Decisions.join([word_decisions, stop_decisions]))


def _sentence_places(counts: Tensor) -> tuple[Tensor, Tensor]:
    """The study and the position of every sentence, in reading order."""
    positions = torch.arange(int(counts.max()), device=counts.device)
    study, position = (positions < counts[:, None]).nonzero().unbind(dim=1)
    return study, position
