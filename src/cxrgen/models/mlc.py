"""The multi-label classification branch (Hou et al., section III-B2)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.backbones import build_stem
from cxrgen.models.settings import MlcModel


class Mlc(nn.Module):
    """One backbone with two heads. *Concepts* are the 14 observations, then the MeSH terms."""

    def __init__(self, settings: MlcModel, mesh_terms: int) -> None:
        super().__init__()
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


def positive_weights(labels: Tensor, settings: MlcModel) -> Tensor:
    """w+ of Eq. 2 from the training labels, [studies, concepts] -> [concepts]; w- is 1 - w+.

    As printed, w+ is the share of positives, which favours the majority class.
    """
    share = labels.mean(dim=0)
    return share if settings.class_weights == "as-printed" else 1 - share


def weighted_bce(logits: Tensor, labels: Tensor, positive_weight: Tensor) -> Tensor:
    """Eq. 1 and 3: summed over concepts, averaged over the batch."""
    weight = labels * positive_weight + (1 - labels) * (1 - positive_weight)
    total = functional.binary_cross_entropy_with_logits(logits, labels, weight, reduction="sum")
    return total / len(logits)
