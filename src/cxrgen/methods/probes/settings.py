"""The settings of probes on frozen features. Their defaults were chosen on IU X-Ray."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from cxrgen.models.settings import BackboneSettings, FrozenBackboneSettings
from cxrgen.settings_base import Settings


class ProbeSettings(Settings):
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

    @property
    def readers(self) -> list[tuple[BackboneSettings, int]]:
        """Each backbone, and how many of the views it reads. The frontal one is the first."""
        both = [(backbone, 2) for backbone in self.backbones]
        return both + [(backbone, 1) for backbone in self.frontal_backbones]


# A model folder holds its backbones' weights, so the files that they came from no longer matter.
WEIGHT_FILES = {name: {"__all__": {"weights"}} for name in ("backbones", "frontal_backbones")}
