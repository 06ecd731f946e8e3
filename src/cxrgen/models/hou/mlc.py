"""The multi-label classification branch, or MLC (Hou et al., section III-B2)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.backbones import build_stem
from cxrgen.models.settings import MlcModel


class Mlc(nn.Module):
    """One backbone with two heads. *Concepts* are the 14 observations, then the MeSH terms."""

    shares: Tensor  # Of the training studies that have each concept.

    def __init__(self, settings: MlcModel, mesh_terms: int) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("shares", torch.full((len(OBSERVATIONS) + mesh_terms,), 0.5))
        self.stem = build_stem(settings.backbone)
        self.dropout = nn.Dropout(settings.dropout)
        self.observation_head = nn.Linear(self.stem.vector_size, len(OBSERVATIONS))
        self.mesh_head = nn.Linear(self.stem.vector_size, mesh_terms)
        if settings.backbone.frozen:
            # A linear probe stops early, before it could unlearn a random start.
            for head in (self.observation_head, self.mesh_head):
                nn.init.zeros_(head.weight)

    def forward(self, images: Tensor) -> Tensor:
        """Logits, [batch, concepts]."""
        vector = self.dropout(self.stem.vector(images))
        return torch.cat([self.observation_head(vector), self.mesh_head(vector)], dim=1)

    @property
    def positive_weights(self) -> Tensor:
        """w+ of Eq. 2, [concepts]; w- is 1 - w+.

        As printed, w+ is the share of positives, which favours the majority class.
        """
        return self.shares if self.settings.class_weights == "as-printed" else 1 - self.shares

    def without_weights(self, outputs: Tensor) -> Tensor:
        """The probabilities that sigmoid outputs stand for, [batch, concepts].

        Eq. 1 is least where the odds are w+ / w- times the true ones, so that a balanced output is
        0.5 at the base rate. A concept that never varied in training has no weight and no evidence.
        """
        present = outputs * (1 - self.positive_weights)
        absent = (1 - outputs) * self.positive_weights
        varied = (self.shares > 0) & (self.shares < 1)
        return torch.where(varied, present / (present + absent), self.shares)


def weighted_bce(logits: Tensor, labels: Tensor, positive_weight: Tensor) -> Tensor:
    """Eq. 1 and 3: summed over concepts, averaged over the batch. A NaN label costs nothing."""
    weight = (labels * positive_weight + (1 - labels) * (1 - positive_weight)).nan_to_num()
    labels = labels.nan_to_num()
    total = functional.binary_cross_entropy_with_logits(logits, labels, weight, reduction="sum")
    return total / len(logits)
