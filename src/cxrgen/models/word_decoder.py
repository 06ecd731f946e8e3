"""The word decoder of Hou et al. (section III-C), which MvH and the repaired ARL use too."""

from torch import Tensor
from torch.nn import functional

from cxrgen.models.attention import ConceptAttention
from cxrgen.models.folded_cell import FoldedCell, folds, kept_while_fixed, weights_are_fixed
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.products import Linear, LSTMCell, linear
from cxrgen.models.word_loop import Rows, Stepper, WordLoop


class WordDecoder(WordLoop):
    """Algorithm 2: the word LSTM, which attends to the MeSH terms."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.attention = ConceptAttention(blueprint.mesh_terms, size)
        self.from_word = Linear(size, size)  # W_e
        self.from_mesh = Linear(size, size, bias=False)  # W_m
        self.cell = LSTMCell(size, size)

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
        return linear(inputs, self.words.cell.weight_ih, self.cell.bias)
