"""How each stage is trained. The defaults are those of Hou et al., section IV-B."""

from typing import Annotated, Literal, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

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
