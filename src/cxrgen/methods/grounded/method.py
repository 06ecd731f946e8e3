"""`grounded` as a method. See docs/grounded.md."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs
from cxrgen.models.settings import ImageSize
from cxrgen.runtime.shards import open_array
from cxrgen.training.packed import PackedStudies


class GroundedSystem(GroundedSettings):
    image_size: ImageSize


class GroundedMethod(Method[GroundedSystem]):
    Settings = GroundedSystem
    figures = ("strictness",)

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        return {**cohort["grounded"], "image_size": cohort["image_size"]}

    def needs(self, settings: GroundedSystem) -> Needs:
        rules = ["labeler", "findings", "contradictions.yaml", "statements.yaml"]
        tunes = settings.tuning.epochs > 0
        return Needs(settings.image_size, settings.readers, resources=rules, gpu=tunes)

    def fit(
        self, settings: GroundedSystem, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        from cxrgen.methods.grounded.fit import fit_grounded
        from cxrgen.methods.grounded.tuning import tune
        from cxrgen.methods.grounded.validation import validate

        grounded = GroundedSettings(**settings.model_dump(exclude={"image_size"}))
        tuned, val_films = None, None
        if settings.tuning.epochs:
            films = [open_array(inputs["films"])]
            tuned = tune(grounded, replace(train.with_labels_only(), arrays=films), inputs)
            val_films = replace(val, arrays=films)
        fit = fit_grounded(grounded, settings.image_size, train, inputs.seed, tuned)
        fit.model.load_backbones(inputs.files.get("backbones", []))
        validate(fit, train, val, val_films)
        return fit.model

    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        from cxrgen.methods.grounded.model import Grounded
        from cxrgen.methods.grounded.released import ReleasedGrounded

        kind = Grounded if "findings" in description["grounded"] else ReleasedGrounded
        return kind.load(folder, description)
