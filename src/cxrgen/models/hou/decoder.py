"""The decoder of Hou et al. (section III-C): observations guide sentences, and MeSH terms words."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.folded_cell import FoldedCell, folds, kept_while_fixed, weights_are_fixed
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.topic_decoder import SentenceLoop, TopicDecoder
from cxrgen.models.word_loop import Rows, Stepper, WordLoop


class ConceptAttention(nn.Module):
    """Eq. 4: alpha = softmax(W_att tanh(S W_1 l + W_2 h)), and the output is S^T alpha."""

    def __init__(self, concepts: int, size: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(concepts, size))  # S
        self.from_probabilities = nn.Linear(concepts, size, bias=False)  # W_1
        self.from_hidden = nn.Linear(size, concepts)  # W_2
        self.to_scores = nn.Linear(concepts, concepts)  # W_att
        # S W_1 l sums over `size` products: at the usual scale, tanh would start saturated.
        nn.init.normal_(self.from_probabilities.weight, std=(concepts * size) ** -0.5)

    def evidence(self, probabilities: Tensor) -> Tensor:
        """S W_1 l, which is the same at every step: [batch, concepts] -> [batch, concepts]."""
        projected: Tensor = self.from_probabilities(probabilities)
        return projected @ self.embeddings.T

    def weights(self, evidence: Tensor, hidden: Tensor) -> Tensor:
        """alpha: [batch, concepts], [batch, size] -> [batch, concepts]."""
        scores: Tensor = self.to_scores(torch.tanh(evidence + self.from_hidden(hidden)))
        return scores.softmax(dim=1)

    def forward(self, evidence: Tensor, hidden: Tensor) -> Tensor:
        """[batch, size]."""
        return self.weights(evidence, hidden) @ self.embeddings


class WordDecoder(WordLoop):
    """Algorithm 2: the word LSTM, which attends to the MeSH terms."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.attention = ConceptAttention(blueprint.mesh_terms, size)
        self.from_word = nn.Linear(size, size)  # W_e
        self.from_mesh = nn.Linear(size, size, bias=False)  # W_m
        self.cell = nn.LSTMCell(size, size)

    def embed(self, words: Tensor) -> Tensor:
        embedded: Tensor = self.from_word(self.embedding(words))
        return embedded

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        return (self.attention.evidence(encoding.mesh),), start.chunk(2, dim=1)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        """Lines 3 to 5 of the algorithm."""
        attended = self.attention(context[0], state[0])
        state = self.cell(embedded + self.from_mesh(attended), state)
        return state[0], state

    def stepper(self) -> Stepper:
        return kept_while_fixed(self._fold) if folds(self.cell) else self

    def _fold(self) -> Stepper:
        return _FoldedWords(self)


class _FoldedWords:
    """WordDecoder's steps with a FoldedCell. A word is embedded as what it adds to the gates."""

    def __init__(self, words: WordDecoder) -> None:
        self.words = words
        self.cell = FoldedCell(words.cell, words.from_mesh(words.attention.embeddings))
        # One batch has too few different words to pay for the whole vocabulary.
        self.table = self._gates(words.embedding.weight) if weights_are_fixed() else None

    def embed(self, words: Tensor) -> Tensor:
        if self.table is not None:
            return functional.embedding(words, self.table)
        different, places = words.unique(return_inverse=True)
        return functional.embedding(places, self._gates(self.words.embedding(different)))

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        state = self.cell(embedded, self.words.attention.weights(context[0], state[0]), *state)
        return state[0], state

    def _gates(self, embedded: Tensor) -> Tensor:
        inputs = self.words.from_word(embedded)
        return functional.linear(inputs, self.words.cell.weight_ih, self.cell.bias)


class SentenceDecoder(SentenceLoop):
    """Algorithm 1: the sentence LSTM, which attends to the observations."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.attention = ConceptAttention(len(OBSERVATIONS), size)
        self.cell = nn.LSTMCell(size, size)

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
