"""An encoder and a decoder, trained by cross-entropy."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator

from cxrgen.cohorts.schemas import MESH_TERMS
from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs, S
from cxrgen.models.parts import (
    LANGUAGE_MODEL,
    MLC,
    NETWORK,
    PARTS,
    TEMPLATES,
    VOCABULARY,
    NetworkParts,
    counted_as,
    loss_terms,
    narrowed,
)
from cxrgen.models.settings import Decoding, ImageSize
from cxrgen.text import template_file
from cxrgen.text.vocabulary import Vocabulary
from cxrgen.training.packed import PackedStudies, indications_of
from cxrgen.training.settings import GeneratorSettings, MlcSettings

if TYPE_CHECKING:
    from cxrgen.models.system import System


class SupervisedSettings(NetworkParts):
    image_size: ImageSize
    generator: SerializeAsAny[GeneratorSettings]
    mlc: "MlcSettings | None" = None  # Quoted, which keeps that class out of every network's key.
    decoding: Decoding = Field(default=Decoding(), exclude=True)  # No part of what is trained.

    @field_validator("generator", mode="before")
    @classmethod
    def _keep_declared(cls, given: Any, fields: ValidationInfo) -> GeneratorSettings:
        """Leave out the settings and the loss weights of the parts that it does not use."""
        chosen = NetworkParts.model_construct(**fields.data).parts
        generator = narrowed(GeneratorSettings, given, chosen, *NETWORK)
        terms, weights = loss_terms(counted_as(chosen, *NETWORK)), generator.training.loss_weights
        kept = {term: weights[term] for term in terms if term in weights}
        training = generator.training.model_copy(update={"loss_weights": kept})
        return generator.model_copy(update={"training": training})

    def build(self, inputs: Inputs, train: PackedStudies | None = None) -> "System":
        """With random weights. A language model takes its pieces from the training split."""
        from cxrgen.methods.supervised.language_model import read_shape
        from cxrgen.models.system import Architecture, System

        shape, indications = None, []
        if train is not None and (folder := inputs.file("language_model")):
            shape, indications = read_shape(folder), indications_of(train.table)
            texts = [*train.table["findings"], *indications]
            vocabulary = PARTS["need"][LANGUAGE_MODEL].load().of_reports(texts, folder)
        else:
            vocabulary = Vocabulary.read(inputs["vocabulary"])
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

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        """The cohort's MLC passes only to a network that has one, and so retrains no other."""
        parts = NetworkParts(
            **{name: entry[name] for name in NetworkParts.model_fields if name in entry}
        )
        if entry.get("mlc") is not None and not parts.needs(MLC):
            raise ValueError(f"the encoder '{parts.encoder}' does not read mlc")
        return super().defaults(cohort, entry) | ({} if parts.needs(MLC) else {"mlc": None})

    def needs(self, settings: SupervisedSettings) -> Needs:
        pretrained, generator = settings.needs(LANGUAGE_MODEL), settings.generator.model_dump()
        skips_word2vec = pretrained or settings.needs(VOCABULARY)
        return Needs(
            image_size=settings.image_size,
            backbones=[(settings.generator.backbone, 2)],
            word_vectors=None if skips_word2vec else settings.generator.size,
            vocabulary=not pretrained,
            language_model=generator["language_model"]["name"] if pretrained else None,
            context=pretrained,
            decoding=settings.decoding,
            templates=settings.needs(TEMPLATES),
            mlc=settings.mlc,
            parts=settings.classes,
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
