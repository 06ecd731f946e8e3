"""The word LSTM with attention over MeSH terms (Hou et al., Algorithm 2).

It works on all the sentences of a batch at once, and drops each one as it ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence

from cxrgen.models.concept_attention import ConceptAttention
from cxrgen.models.interfaces import Blueprint
from cxrgen.text.vocabulary import BOS, EOS, UNKNOWN


@dataclass(frozen=True)
class WrittenSentences:
    words: list[list[int]]
    log_probability: Tensor  # Of each word and each EOS, [decisions].
    row: Tensor  # The sentence that each decision belongs to, [decisions].


class WordDecoder(nn.Module):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        size = blueprint.settings.size
        self.max_words = blueprint.settings.max_words
        self.embedding = nn.Embedding(blueprint.vocabulary_size, size)
        self.attention = ConceptAttention(blueprint.mesh_terms, size)
        self.from_word = nn.Linear(size, size)  # W_e
        self.from_mesh = nn.Linear(size, size, bias=False)  # W_m
        self.cell = nn.LSTMCell(size, size)
        self.dropout = nn.Dropout(blueprint.settings.word_dropout)
        self.to_logits = nn.Linear(size, blueprint.vocabulary_size)  # W_h

    def loss(self, topics: Tensor, mesh: Tensor, sentences: Sequence[list[int]]) -> Tensor:
        """Eq. 6, summed. Topics are [sentences, 2 * size], and mesh [sentences, terms]."""
        pairs = [torch.tensor([[BOS, *words], [*words, EOS]]).T for words in sentences]
        packed = pack_sequence(pairs, enforce_sorted=False).to(device=topics.device)
        previous, targets = packed.data.unbind(dim=1)
        hidden, memory = topics[packed.sorted_indices].chunk(2, dim=1)
        evidence = self.attention.evidence(mesh)[packed.sorted_indices]
        states = []
        for embedded in self._embed(previous).split(packed.batch_sizes.tolist()):
            alive = len(embedded)  # Longest first, so those that have ended are at the back.
            hidden, memory = self._step(embedded, evidence[:alive], hidden[:alive], memory[:alive])
            states.append(hidden)
        logits = self.to_logits(self.dropout(torch.cat(states)))
        return functional.cross_entropy(logits, targets, reduction="sum")

    def write(self, topics: Tensor, mesh: Tensor, sample: bool) -> WrittenSentences:
        """One sentence per topic. None is empty, and none holds a special token."""
        rows = torch.arange(len(topics), device=topics.device)
        words = torch.full_like(rows, BOS)
        hidden, memory = topics.chunk(2, dim=1)
        evidence = self.attention.evidence(mesh)
        banned = torch.tensor([BOS, UNKNOWN, EOS], device=topics.device)
        steps = []
        for position in range(self.max_words):
            hidden, memory = self._step(self._embed(words), evidence[rows], hidden, memory)
            logits = self.to_logits(self.dropout(hidden))
            logits = logits.index_fill(1, banned[:2] if position else banned, -torch.inf)
            log_probabilities = logits.log_softmax(dim=1)
            if sample:
                words = log_probabilities.exp().multinomial(1).squeeze(1)
            else:
                words = log_probabilities.argmax(dim=1)
            steps.append((rows, words, log_probabilities.gather(1, words[:, None]).squeeze(1)))
            alive = (words != EOS).nonzero().squeeze(1)
            if len(alive) == 0:
                break
            rows, words, hidden, memory = rows[alive], words[alive], hidden[alive], memory[alive]

        rows, words, log_probability = (torch.cat(column) for column in zip(*steps, strict=True))
        sentences: list[list[int]] = [[] for _ in range(len(topics))]
        for row, word in zip(rows.tolist(), words.tolist(), strict=True):
            if word != EOS:
                sentences[row].append(word)
        return WrittenSentences(sentences, log_probability, rows)

    def _embed(self, words: Tensor) -> Tensor:
        embedded: Tensor = self.from_word(self.embedding(words))
        return embedded

    def _step(
        self, embedded: Tensor, evidence: Tensor, hidden: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Lines 3 to 5."""
        step_input = embedded + self.from_mesh(self.attention(evidence, hidden))
        state: tuple[Tensor, Tensor] = self.cell(step_input, (hidden, memory))
        return state
