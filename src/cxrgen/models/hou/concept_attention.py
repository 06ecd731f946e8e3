"""Attention over the embeddings of medical concepts (Hou et al., Eq. 4)."""

import torch
from torch import Tensor, nn


class ConceptAttention(nn.Module):
    """alpha = softmax(W_att tanh(S W_1 l + W_2 h)), and the output is S^T alpha."""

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
