"""How each stage is trained. The defaults are those of Hou et al., section IV-B."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from cxrgen.models.parts import NamesParts, known_part
from cxrgen.models.settings import GeneratorModel, MlcModel
from cxrgen.settings_base import Fraction, Settings

LossTerm = Literal["stop", "word", "template", "concept", "disagreement"]


class Schedule(Settings):
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: PositiveFloat = 5e-4
    momentum: Fraction = 0.9
    weight_decay: NonNegativeFloat = 0
    batch_size: Annotated[int, Field(ge=2)] = 20  # Batch norm needs two studies.
    min_epochs: PositiveInt = 1
    max_epochs: PositiveInt = 200
    patience: PositiveInt = 5


class GeneratorSchedule(Schedule):
    learning_rate: PositiveFloat = 5e-5
    loss_weights: dict[LossTerm, NonNegativeFloat] = Field(
        default=dict.fromkeys(get_args(LossTerm), 1)
    )


class DiscriminatorSchedule(Schedule):
    patience: PositiveInt = 1
    mismatched_negatives: bool = False


class ReinforcementSchedule(Schedule):
    optimizer: Literal["adam", "sgd"] = "sgd"
    learning_rate: PositiveFloat = 5e-5
    batch_size: Annotated[int, Field(ge=2)] = 5


class MlcSettings(MlcModel):
    training: Schedule = Schedule()


class GeneratorSettings(GeneratorModel):
    training: GeneratorSchedule = GeneratorSchedule()


class RewardSettings(NamesParts):
    reward: Annotated[str, known_part("reward")] = "adversarial"
    fluency_weight: Fraction = 0.5
    clinical_weight: NonNegativeFloat = 10
    baseline_decay: Fraction = 0.95
    discount: Fraction = 0.95
    greedy_baseline: bool = True

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        read = {"plugged", "reward", *self.part("reward").options}
        for name, field in RewardSettings.model_fields.items():
            if name not in read and getattr(self, name) != field.default:
                raise ValueError(f"the reward '{self.reward}' does not read {name}")
        return self
