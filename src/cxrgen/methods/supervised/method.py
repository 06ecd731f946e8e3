"""An encoder and a decoder, trained by cross-entropy."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cxrgen.cohorts.schemas import MESH_TERMS
from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs, S
from cxrgen.models.parts import MLC, TEMPLATES, NetworkParts
from cxrgen.models.settings import ImageSize
from cxrgen.text import template_file
from cxrgen.text.vocabulary import Vocabulary
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import GeneratorSettings, MlcSettings

if TYPE_CHECKING:
    from cxrgen.models.system import System


class SupervisedSettings(NetworkParts):
    image_size: ImageSize
    generator: GeneratorSettings
    mlc: MlcSettings | None = None

    def build(self, inputs: Inputs) -> "System":
        """With random weights."""
        from cxrgen.models.system import Architecture, System

        architecture = Architecture.model_validate(
            {
                "parts": {name: getattr(self, name) for name in NetworkParts.model_fields},
                "mlc": self.mlc and self.mlc.model_dump(exclude={"training"}),
                "generator": self.generator.model_dump(exclude={"training"}),
                "image_size": self.image_size,
                "mesh_terms": list(MESH_TERMS.read(inputs["mesh_terms"])["term"]),
            }
        )
        templates = []
        if self.needs(TEMPLATES):
            mined = template_file.TEMPLATES.read(inputs["templates"])
            templates = template_file.group_variants(mined)
        return System(architecture, Vocabulary.read(inputs["vocabulary"]), templates)


class NetworkMethod(Method[S]):
    """Any method whose model is an encoder and a decoder."""

    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        from cxrgen.methods.supervised.model import NetworkModel

        return NetworkModel.load(folder, description, trust_code)


class Supervised(NetworkMethod[SupervisedSettings]):
    Settings = SupervisedSettings

    def defaults(self, cohort: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
        """The cohort's MLC passes only to a network that has one, and so retrains no other."""
        parts = NetworkParts(
            **{name: own[name] for name in NetworkParts.model_fields if name in own}
        )
        if own.get("mlc") is not None and not parts.needs(MLC):
            raise ValueError(f"the encoder '{parts.encoder}' does not read mlc")
        return super().defaults(cohort, own) | ({} if parts.needs(MLC) else {"mlc": None})

    def needs(self, settings: SupervisedSettings) -> Needs:
        return Needs(
            image_size=settings.image_size,
            backbones=[(settings.generator.backbone, 2)],
            word_vectors=settings.generator.size,
            templates=settings.needs(TEMPLATES),
            mlc=settings.mlc,
            parts=settings.parts,
            gpu=True,
        )

    def fit(
        self, settings: SupervisedSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        import torch

        from cxrgen.methods.supervised.cross_entropy import train_generator
        from cxrgen.methods.supervised.model import NetworkModel

        torch.manual_seed(inputs.seed)
        model = NetworkModel(settings.build(inputs))
        schedule = settings.generator.training
        model.history = train_generator(model.system, train, val, schedule, inputs)
        return model
