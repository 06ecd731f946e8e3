"""What encoders, decoders and the training code hand to one another."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Any, Self

import torch
from torch import Tensor, nn

from cxrgen.models.settings import GeneratorModel, Gpt2Shape
from cxrgen.text.vocabulary import Report

NO_TOKEN = -1


@dataclass(frozen=True)
class Blueprint:
    """All that a part may know when it is built."""

    settings: GeneratorModel  # With those that the system's parts declare. A plug-in gets all.
    vocabulary_size: int
    mesh_terms: int
    # For each template, the word ids of its variants. The first variant is the one retrieved.
    templates: Sequence[Sequence[list[int]]] = ()
    # The settings that a plug-in's encoder and decoder declare.
    plugin_settings: Mapping[str, Any] = field(default_factory=dict)
    language_model: Gpt2Shape | None = None  # For a decoder that needs one.


@dataclass(frozen=True)
class Encoding:
    """An encoder gives `visual`, and what else its entry in the table of parts lists."""

    visual: Tensor  # [batch, 2 * size]
    # The next two are probabilities.
    observations: Tensor = field(default_factory=lambda: torch.empty(0))  # [batch, 14]
    mesh: Tensor = field(default_factory=lambda: torch.empty(0))  # [batch, terms]
    # What a decoder can attend to, cells of the film or whole views: [batch, regions, size].
    regions: Tensor = field(default_factory=lambda: torch.empty(0))
    # What the encoder predicts, for its `losses`: [batch, ...].
    logits: Tensor = field(default_factory=lambda: torch.empty(0))
    # The indication, for a language model: [batch, tokens], padded on the left with NO_TOKEN.
    prompt: Tensor = field(default_factory=lambda: torch.empty(0))

    def take(self, rows: Tensor) -> Self:
        """These rows of the batch, which may repeat."""
        tensors = (getattr(self, part.name) for part in fields(self))
        return type(self)(*(tensor[rows] if len(tensor) else tensor for tensor in tensors))


class Level(IntEnum):
    WORD = 0
    STOP = 1
    TEMPLATE = 2


@dataclass(frozen=True)
class Decisions:
    """The choices that made a batch of reports, one per entry of each [decisions] tensor."""

    log_probability: Tensor
    study: Tensor
    sentence: Tensor
    level: Tensor
    word: Tensor  # A word's place in its sentence, and 0 at the other levels.

    @classmethod
    def about_sentences(
        cls, log_probability: Tensor, study: Tensor, sentence: Tensor, level: Level
    ) -> Self:
        levels, words = torch.full_like(study, level), torch.zeros_like(study)
        return cls(log_probability, study, sentence, levels, words)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(torch.cat([getattr(part, f.name) for part in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Rollout:
    reports: list[Report]
    decisions: Decisions
    # The study and the position of each sentence that is a template.
    retrieved: frozenset[tuple[int, int]] = frozenset()


class Encoder(nn.Module, ABC):
    """Built from a Blueprint."""

    @abstractmethod
    def forward(self, images: Tensor, concepts: Tensor) -> Encoding:
        """Encode films or cached features, and the MLC's probabilities [batch, concepts].

        An encoder that does not ask for the MLC gets no concepts: [batch, 0].
        """

    def losses(self, encoding: Encoding, labels: Tensor) -> dict[str, Tensor]:
        """The encoder's named loss terms, given the true concepts [batch, concepts]."""
        return {}

    def trained_backbone(self) -> nn.Module:
        """The network that pretrained weights go into, when the backbone is not frozen."""
        return self.get_submodule("stem.network")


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
