"""The settings of `grounded`. Their defaults were chosen on IU X-Ray. See docs/grounded.md."""

from typing import Annotated

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from cxrgen.models.settings import BackboneSettings, FrozenBackboneSettings
from cxrgen.settings_base import Settings


class GroundedSettings(Settings):
    strictness: NonNegativeFloat = 1.1
    backbones: list[FrozenBackboneSettings] = Field(
        default=[BackboneSettings(name="resnet18.a1_in1k", frozen=True, stages=3, grid=4)]
    )
    frontal_backbones: list[FrozenBackboneSettings] = Field(
        default=[BackboneSettings(name="convnext_tiny.fb_in22k", frozen=True, stages=4, grid=4)]
    )
    max_studies: Annotated[int, Field(ge=2)] = 5000
    finding_ridge: PositiveFloat = 2
    wording_ridge: PositiveFloat = 8
    shared_weight: NonNegativeFloat = 2
    min_reports: PositiveInt = 3
    bleu_weight: NonNegativeFloat = 10
    max_edits: NonNegativeInt = 3

    @property
    def readers(self) -> list[tuple[BackboneSettings, int]]:
        """Each backbone, and how many of the views it reads. The frontal one is the first."""
        both = [(backbone, 2) for backbone in self.backbones]
        return both + [(backbone, 1) for backbone in self.frontal_backbones]
