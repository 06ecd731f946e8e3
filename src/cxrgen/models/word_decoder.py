"""The word LSTM with attention over MeSH terms (Hou et al., Algorithm 2)."""

from torch import Tensor, nn

from cxrgen.models.concept_attention import ConceptAttention
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.word_loop import Rows, WordLoop


class WordDecoder(WordLoop):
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
        """Lines 3 to 5."""
        attended = self.attention(context[0], state[0])
        state = self.cell(embedded + self.from_mesh(attended), state)
        return state[0], state
