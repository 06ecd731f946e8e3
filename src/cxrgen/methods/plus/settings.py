"""The settings of `no-arl-plus` and of what is trained from it. See docs/arl.md."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveInt, model_validator

from cxrgen.methods.probes.settings import ProbeSettings
from cxrgen.models.parts import PARTS, BuiltIn, known_part, narrowed
from cxrgen.models.settings import Dropout, ImageSize
from cxrgen.settings_base import Settings
from cxrgen.training.settings import Schedule


class SupervisedSchedule(Schedule):
    learning_rate: float = Field(default=3e-3, gt=0)
    batch_size: Annotated[int, Field(ge=2)] = 32
    max_epochs: PositiveInt = 16
    patience: PositiveInt = 3


class ReinforcedSchedule(Schedule):
    learning_rate: float = Field(default=1e-4, gt=0)
    batch_size: Annotated[int, Field(ge=2)] = 32
    min_epochs: PositiveInt = 2
    max_epochs: PositiveInt = 2


class SupervisedPlusSettings(Settings):
    image_size: ImageSize
    probes: ProbeSettings
    visual_size: PositiveInt = 32
    size: PositiveInt = 128
    dropout: Dropout = 0.2
    min_sentences: PositiveInt = 8
    training: SupervisedSchedule = SupervisedSchedule()


class ReinforcedPlusSettings(Settings):
    """Its extra fields are the settings that its reward declares."""

    model_config = ConfigDict(extra="allow")

    base: str
    reward: Annotated[str, known_part("plus reward")] = "adversarial"
    samples: Annotated[int, Field(ge=2)] = 4
    cross_entropy_weight: NonNegativeFloat = 0.05
    training: ReinforcedSchedule = ReinforcedSchedule()

    @property
    def reward_part(self) -> BuiltIn:
        return PARTS["plus reward"][self.reward]

    @model_validator(mode="after")
    def _keep_declared(self) -> Self:
        kept = narrowed(Settings, self.model_extra, [self.reward_part], "plus reward")
        self.__pydantic_extra__ = dict(kept)
        return self
