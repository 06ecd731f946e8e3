"""`grounded` as a method. See docs/grounded.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs
from cxrgen.models.settings import ImageSize
from cxrgen.training.packed import PackedStudies


class GroundedSystem(GroundedSettings):
    image_size: ImageSize


class GroundedMethod(Method[GroundedSystem]):
    Settings = GroundedSystem
    figures = ("strictness",)

    def defaults(self, cohort: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
        return {**cohort["grounded"], "image_size": cohort["image_size"]}

    def needs(self, settings: GroundedSystem) -> Needs:
        rules = ["labeler", "contradictions.yaml"]
        return Needs(settings.image_size, settings.readers, resources=rules)

    def fit(
        self, settings: GroundedSystem, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        from cxrgen.methods.grounded.fit import fit_grounded, strictness_curve

        own = GroundedSettings(**settings.model_dump(exclude={"image_size"}))
        model = fit_grounded(own, settings.image_size, train, inputs.seed).model
        model.load_backbones(inputs.files.get("backbones", []))
        model.curve = strictness_curve(model, val)
        return model

    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        from cxrgen.methods.grounded.model import Grounded

        return Grounded.load(folder, description)
