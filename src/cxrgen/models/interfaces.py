"""What encoders, decoders and the training code hand to one another."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import torch
from torch import Tensor, nn

from cxrgen.models.settings import GeneratorModel
from cxrgen.text.vocabulary import Report


@dataclass(frozen=True)
class Blueprint:
    """All that a part may know when it is built."""

    settings: GeneratorModel
    vocabulary_size: int
    mesh_terms: int


@dataclass(frozen=True)
class Encoding:
    visual: Tensor  # [batch, 2 * size]
    observations: Tensor  # Probabilities, [batch, 14].
    mesh: Tensor  # Probabilities, [batch, terms].


class Level(IntEnum):
    WORD = 0
    STOP = 1


@dataclass(frozen=True)
class Decisions:
    """The choices that made a batch of reports, one per entry of each [decisions] tensor."""

    log_probability: Tensor
    study: Tensor
    sentence: Tensor
    level: Tensor

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(torch.cat([getattr(part, f.name) for part in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Rollout:
    reports: list[Report]
    decisions: Decisions


class Encoder(nn.Module, ABC):
    """Built from a Blueprint."""

    @abstractmethod
    def forward(self, images: Tensor, concepts: Tensor) -> Encoding:
        """Encode films or cached features, and the MLC's probabilities [batch, concepts]."""

    @abstractmethod
    def trained_backbone(self) -> nn.Module:
        """The network that pretrained weights go into, when the backbone is not frozen."""


class Decoder(nn.Module, ABC):
    """Built from a Blueprint."""

    @abstractmethod
    def word_embedding(self) -> nn.Embedding:
        """The layer that word2vec initialises."""

    @abstractmethod
    def losses(self, encoding: Encoding, reports: Sequence[Report]) -> dict[str, Tensor]:
        """Named terms of the supervised loss, each a mean over the batch."""

    @abstractmethod
    def decode(self, encoding: Encoding, sample: bool) -> Rollout:
        """Write reports, drawing each decision if `sample`, else taking the likeliest."""
