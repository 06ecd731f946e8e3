"""The settings of `no-arl-plus` and of what is trained from it. See docs/arl-plus.md."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from cxrgen.methods.probes.settings import ProbeSettings
from cxrgen.models.settings import Dropout, ImageSize
from cxrgen.settings_base import Fraction, Settings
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
    base: str
    reward: Literal["adversarial", "cider-clinical"] = "adversarial"
    fluency_weight: Fraction = 0.5
    class_balance: Fraction = 0.75
    clinical_weight: NonNegativeFloat = 10
    samples: Annotated[int, Field(ge=2)] = 4
    cross_entropy_weight: NonNegativeFloat = 0.05
    discriminator_epochs: PositiveInt = 4
    training: ReinforcedSchedule = ReinforcedSchedule()
