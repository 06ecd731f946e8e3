"""A whole system: everything between a study's films and its report."""

import torch
from torch import Tensor, nn

from cxrgen.models.backbones import FrozenBackbone
from cxrgen.models.interfaces import Blueprint, Decoder, Encoder
from cxrgen.models.mlc import Mlc
from cxrgen.models.settings import GeneratorModel, MlcModel
from cxrgen.settings_base import Settings
from cxrgen.systems.parts import load_part
from cxrgen.systems.settings import SupervisedSystem
from cxrgen.text.vocabulary import Vocabulary


class Architecture(Settings):
    """With a vocabulary, enough to build a system that its stored weights fit."""

    parts: SupervisedSystem
    mlc: MlcModel
    generator: GeneratorModel
    image_size: int
    mesh_terms: list[str]


class Generator(nn.Module):
    """The encoder and decoder: what cross-entropy and the policy gradient train."""

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        blueprint = Blueprint(architecture.generator, len(vocabulary), len(architecture.mesh_terms))
        self.encoder: Encoder = load_part("encoder", architecture.parts.encoder)(blueprint)
        self.decoder: Decoder = load_part("decoder", architecture.parts.decoder)(blueprint)
        self.vocabulary = vocabulary

    @torch.no_grad()
    def write(self, images: Tensor, concepts: Tensor) -> list[str]:
        """Greedy reports from films or cached features, and concept probabilities."""
        rollout = self.decoder.decode(self.encoder(images, concepts), sample=False)
        return [self.vocabulary.decode(report) for report in rollout.reports]


class System(nn.Module):
    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.architecture = architecture
        self.generator = Generator(architecture, vocabulary)
        self.mlc = Mlc(architecture.mlc, len(architecture.mesh_terms))
        self.generator_backbone, self.mlc_backbone = (
            FrozenBackbone(backbone) if backbone.frozen else nn.Identity()
            for backbone in (architecture.generator.backbone, architecture.mlc.backbone)
        )

    @torch.no_grad()
    def predict(self, films: Tensor) -> tuple[list[str], Tensor]:
        """Reports and concept probabilities from uint8 [batch, 2, size, size], frontal first."""
        concepts = self.mlc(self.mlc_backbone(films)).sigmoid()
        return self.generator.write(self.generator_backbone(films), concepts), concepts
