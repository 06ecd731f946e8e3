"""A whole network: everything between a study's films and its report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import torch
from pydantic import SerializeAsAny, ValidationInfo, field_validator
from torch import Tensor, nn

from cxrgen.models.backbones import FrozenBackbone
from cxrgen.models.interfaces import Blueprint, Decoder, Encoder, Encoding
from cxrgen.models.parts import MLC, NETWORK, PARTS, NetworkParts, narrowed
from cxrgen.models.settings import BackboneSettings, GeneratorModel, Gpt2Shape, MlcModel
from cxrgen.settings_base import Settings
from cxrgen.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from cxrgen.models.hou.mlc import Mlc


class Architecture(Settings):
    """With a vocabulary and templates, enough to build a system that its stored weights fit."""

    parts: NetworkParts
    mlc: "MlcModel | None"  # Quoted, which keeps that class out of every network's key.
    generator: SerializeAsAny[GeneratorModel]
    image_size: int
    mesh_terms: list[str]
    retrieved_only: bool = False
    language_model: Gpt2Shape | None = None
    reads_indication: bool = False  # Only a language model can.

    @field_validator("generator", mode="before")
    @classmethod
    def _keep_declared(cls, generator: Any, fields: ValidationInfo) -> GeneratorModel:
        """Up to format 3, a model folder held the settings of every part."""
        chosen = fields.data["parts"].parts if "parts" in fields.data else []
        return narrowed(GeneratorModel, generator, chosen, *NETWORK)


@dataclass(frozen=True)
class WrittenReport:
    sentences: list[str]
    retrieved: list[bool]  # For each sentence: taken from the training split, or generated.

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


class Generator(nn.Module):
    """The encoder and decoder: what cross-entropy and the policy gradient train."""

    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        templates: Sequence[Sequence[str]] = (),
    ) -> None:
        super().__init__()
        blueprint = Blueprint(
            architecture.generator,
            len(vocabulary),
            len(architecture.mesh_terms),
            [[vocabulary.encode(sentence)[0] for sentence in variants] for variants in templates],
            architecture.parts.plugin_settings,
            architecture.language_model,
        )
        self.encoder: Encoder = architecture.parts.part("encoder").load()(blueprint)
        self.decoder: Decoder = architecture.parts.part("decoder").load()(blueprint)
        self.vocabulary = vocabulary
        self.mesh_terms = architecture.mesh_terms
        self.retrieved_only = architecture.retrieved_only
        self.drop_repeats = architecture.generator.drop_repeats
        self.reads_indication = architecture.reads_indication

    def encode(self, images: Tensor, concepts: Tensor, indications: Sequence[str] = ()) -> Encoding:
        encoding: Encoding = self.encoder(images, concepts)
        if self.reads_indication and indications:
            pieces: Any = self.vocabulary
            return replace(encoding, prompt=pieces.prompts(indications).to(images.device))
        return encoding

    @torch.no_grad()
    def write(
        self, images: Tensor, concepts: Tensor, indications: Sequence[str] = ()
    ) -> list[WrittenReport]:
        """The likeliest reports, from films or cached features, and concept probabilities."""
        rollout = self.decoder.decode(self.encode(images, concepts, indications), sample=False)
        reports = []
        for study, report in enumerate(rollout.reports):
            written = WrittenReport([], [])
            for position, words in enumerate(report):
                sentence = self.vocabulary.decode([words])
                retrieved = (study, position) in rollout.retrieved
                dropped = self.drop_repeats and sentence in written.sentences
                if sentence and not dropped and (retrieved or not self.retrieved_only):
                    written.sentences.append(sentence)
                    written.retrieved.append(retrieved)
            reports.append(written)
        return reports


class System(nn.Module):
    mlc: "Mlc | None"

    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        templates: Sequence[Sequence[str]] = (),
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.templates = templates
        self.generator = Generator(architecture, vocabulary, templates)
        self.generator_backbone = _if_frozen(architecture.generator.backbone)
        # The MLC is loaded by name, so that its code is in the key of no system that lacks it.
        mlc, mesh_terms = architecture.mlc, len(architecture.mesh_terms)
        self.mlc = PARTS["need"][MLC].load()(mlc, mesh_terms) if mlc else None
        self.mlc_backbone = _if_frozen(mlc.backbone) if mlc else nn.Identity()

    @torch.no_grad()
    def read(
        self, films: Tensor, features: Callable[[FrozenBackbone], Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """The generator's images and concepts, from uint8 [batch, 2, size, size], frontal first.

        `features` stands in for running a frozen backbone. Without an MLC branch, the concepts
        are [batch, 0].
        """

        def through(backbone: nn.Module) -> Tensor:
            if not isinstance(backbone, FrozenBackbone):
                return films
            return features(backbone) if features else backbone.forward(films)

        concepts = torch.empty(len(films), 0, device=films.device)
        if self.mlc:
            concepts = self.mlc(through(self.mlc_backbone)).sigmoid()
        return through(self.generator_backbone), concepts


def _if_frozen(backbone: BackboneSettings) -> nn.Module:
    return FrozenBackbone(backbone) if backbone.frozen else nn.Identity()
