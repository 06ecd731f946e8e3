"""An encoder and a decoder, trained by cross-entropy."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from cxrgen.cohorts.schemas import MESH_TERMS
from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs, S
from cxrgen.models.parts import LANGUAGE_MODEL, MLC, TEMPLATES, VOCABULARY, NetworkParts
from cxrgen.models.settings import Decoding, ImageSize
from cxrgen.text import template_file
from cxrgen.text.vocabulary import Vocabulary
from cxrgen.training.packed import PackedStudies, indications_of
from cxrgen.training.settings import GeneratorSettings, MlcSettings

if TYPE_CHECKING:
    from cxrgen.models.system import System


class SupervisedSettings(NetworkParts):
    image_size: ImageSize
    generator: GeneratorSettings
    mlc: MlcSettings | None = None
    decoding: Decoding = Field(default=Decoding(), exclude=True)  # No part of what is trained.

    def build(self, inputs: Inputs, train: PackedStudies | None = None) -> "System":
        """With random weights. A language model takes its pieces from the training split."""
        from cxrgen.methods.supervised.language_model import read_shape, read_tokenizer
        from cxrgen.models.system import Architecture, System
        from cxrgen.models.transformer.pieces import PieceVocabulary

        vocabulary: Vocabulary
        indications = []
        if train is not None and (folder := inputs.file("language_model")):
            shape, own = read_shape(folder), self.generator.language_model
            if own.frozen_layers >= shape.layers:
                raise CxrgenError(
                    f"{own.name} has {shape.layers} layers, of which one must attend to the film. "
                    "Lower language_model.frozen_layers."
                )
            indications = indications_of(train.table)
            texts = [*train.table["findings"], *indications]
            vocabulary = PieceVocabulary.of_reports(texts, read_tokenizer(folder))
        else:
            shape, vocabulary = None, Vocabulary.read(inputs["vocabulary"])
        architecture = Architecture.model_validate(
            {
                "parts": {name: getattr(self, name) for name in NetworkParts.model_fields},
                "mlc": self.mlc and self.mlc.model_dump(exclude={"training"}),
                "generator": self.generator.model_dump(exclude={"training"}),
                "image_size": self.image_size,
                "mesh_terms": list(MESH_TERMS.read(inputs["mesh_terms"])["term"]),
                "language_model": shape,
                "reads_indication": any(indications),
            }
        )
        templates = []
        if self.needs(TEMPLATES):
            mined = template_file.TEMPLATES.read(inputs["templates"])
            templates = template_file.group_variants(mined)
        return System(architecture, vocabulary, templates)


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
        pretrained = settings.needs(LANGUAGE_MODEL)
        own_embeddings = pretrained or settings.needs(VOCABULARY)
        return Needs(
            image_size=settings.image_size,
            backbones=[(settings.generator.backbone, 2)],
            word_vectors=None if own_embeddings else settings.generator.size,
            vocabulary=not pretrained,
            language_model=settings.generator.language_model.name if pretrained else None,
            context=pretrained,
            decoding=settings.decoding,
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
        model = NetworkModel(settings.build(inputs, train))
        schedule = settings.generator.training
        model.history = train_generator(model.system, train, val, schedule, inputs)
        return model
