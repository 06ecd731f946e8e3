"""A model folder, tested on a cohort that need not be the one that trained it."""

import os
from collections.abc import Iterable
from pathlib import Path

from cxrgen.methods.folder import load_model, override
from cxrgen.methods.grounded.settings import Denials
from cxrgen.methods.interface import Inputs, Method, Model, Needs, Prediction, Studies
from cxrgen.methods.overlap import check_overlap
from cxrgen.methods.table import METHODS
from cxrgen.methods.training_cohort import CohortReference
from cxrgen.models.parts import built_in
from cxrgen.settings_base import Settings, UserPath
from cxrgen.training.packed import PackedStudies


class SavedSettings(Settings):
    model: UserPath
    trust_code: bool = False
    denials: Denials | None = None  # For a `grounded` folder, in place of its own.


class SavedModel(Model):
    def __init__(self, settings: SavedSettings, samples: Path) -> None:
        self.samples = samples
        self.folder, self.model = settings.model, load_model(settings.model, settings.trust_code)
        override(self.model, self.folder, denials=settings.denials)
        self.image_size, self.reads_indication = self.model.image_size, self.model.reads_indication

    def use_device(self, device: str) -> None:
        self.model.use_device(device)

    def check(self, studies: Studies) -> list[str]:
        return check_overlap(self.folder, studies, self.samples) + self.model.check(studies)

    def generate(self, studies: Studies) -> Iterable[Prediction]:
        return self.model.generate(studies)


class Saved(Method[SavedSettings]):
    Settings = SavedSettings

    def needs(self, settings: SavedSettings) -> Needs:
        # The folder may be yet to be trained, so planning cannot tell whose code it will run.
        parts = [*METHODS.values(), *built_in("encoder", "decoder", "need")]
        files = [settings.model]
        # The check for seen patients is made again when a copied folder's cohort comes back.
        if reference := CohortReference.read(settings.model):
            is_copy = not settings.model.resolve().is_relative_to(reference.samples.parent)
            files += [reference.samples] * (is_copy and os.access(reference.samples, os.R_OK))
        return Needs(files=files, parts=parts, gpu=True, learns=False, runs=1)

    def fit(
        self, settings: SavedSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        return SavedModel(settings, inputs["samples"])
