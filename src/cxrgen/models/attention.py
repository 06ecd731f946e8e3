"""Additive attention over regions or concepts, and a sentence LSTM that attends to regions."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from cxrgen.models.interfaces import Encoding
from cxrgen.models.products import Linear, LSTMCell
from cxrgen.models.topic_decoder import SentenceLoop


class Attention(nn.Module):
    """softmax(w tanh(W_k item + W_q query)) over items [rows, items, size]."""

    def __init__(self, size: int, query_size: int) -> None:
        super().__init__()
        # Applied by the caller, once: the keys are the same at every step.
        self.to_keys = Linear(size, size, bias=False)
        self.from_query = Linear(query_size, size)
        self.to_score = Linear(size, 1, bias=False)

    def scores(self, keys: Tensor, query: Tensor) -> Tensor:
        """[rows, items], before the softmax."""
        scores: Tensor = self.to_score(torch.tanh(keys + self.from_query(query)[:, None]))
        return scores.squeeze(2)

    def forward(self, items: Tensor, keys: Tensor, query: Tensor) -> Tensor:
        return mix(items, self.scores(keys, query).softmax(dim=1))


def mix(items: Tensor, weights: Tensor) -> Tensor:
    """[rows, items, size], [rows, items] -> [rows, size]."""
    return (weights[:, None] @ items).squeeze(1)


class ConceptAttention(nn.Module):
    """Hou et al., Eq. 4: alpha = softmax(W_att tanh(S W_1 l + W_2 h)). It gives S^T alpha."""

    def __init__(self, concepts: int, size: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(concepts, size))  # S
        self.from_probabilities = Linear(concepts, size, bias=False)  # W_1
        self.from_hidden = Linear(size, concepts)  # W_2
        self.to_scores = Linear(concepts, concepts)  # W_att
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


class AttentiveSentences(SentenceLoop):
    """Stacked LSTMs. The top one's last state attends over the regions, which feed the first."""

    def __init__(self, size: int, layers: int) -> None:
        super().__init__(size)
        self.attention = Attention(size, size)
        self.cells = nn.ModuleList(LSTMCell(size, size) for _ in range(layers))

    def states(self, encoding: Encoding) -> Iterator[Tensor]:
        keys = self.attention.to_keys(encoding.regions)
        states = [encoding.visual.chunk(2, dim=1)] * len(self.cells)
        while True:
            below = self.attention(encoding.regions, keys, states[-1][0])
            for layer, cell in enumerate(self.cells):
                states[layer] = cell(below, states[layer])
                below = states[layer][0]
            yield below
