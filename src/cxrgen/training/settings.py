"""How each stage is trained. The defaults are those of Hou et al., section IV-B."""

import math
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from cxrgen.models.parts import (
    NETWORK,
    NamesParts,
    built_in,
    extended,
    known_part,
    loss_terms,
    narrowed,
)
from cxrgen.models.settings import GeneratorModel, MlcModel
from cxrgen.settings_base import Fraction, Settings

STEP_FACTOR = 0.1


class Schedule(Settings):
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: PositiveFloat = 5e-4
    momentum: Fraction = 0.9
    weight_decay: NonNegativeFloat = 0
    batch_size: Annotated[int, Field(ge=2)] = 20  # Batch norm needs two studies.
    min_epochs: PositiveInt = 1
    max_epochs: PositiveInt = 200
    patience: PositiveInt = 5


class Augmentation(Settings):
    crop: Annotated[float, Field(ge=0.5, le=1)] = 1  # The share of a film's side that is kept.
    rotation: Annotated[float, Field(ge=0, le=45)] = 0  # The most degrees, either way.


def _known_loss(term: str) -> str:
    if term not in (known := loss_terms(built_in(*NETWORK))):
        raise ValueError(f"no part has this loss term; choose from {', '.join(known)}")
    return term


class GeneratorSchedule(Schedule):
    # `amsgrad` is R2Gen's Adam, whose weight decay is part of the gradient.
    optimizer: Literal["adam", "sgd", "amsgrad"] = "adam"  # type: ignore[assignment]
    learning_rate: PositiveFloat = 5e-5
    backbone_learning_rate: PositiveFloat | None = None
    warmup_epochs: NonNegativeFloat = 0
    decay: Literal["none", "cosine", "step"] = "none"
    step_epochs: PositiveInt = 50
    clip_norm: PositiveFloat | None = None
    clip_value: PositiveFloat | None = None
    augmentation: Augmentation = Augmentation()
    loss_weights: dict[Annotated[str, AfterValidator(_known_loss)], NonNegativeFloat] = Field(
        default_factory=lambda: dict.fromkeys(loss_terms(built_in(*NETWORK)), 1.0)
    )

    def rate_factor(self, epochs: float) -> float:
        """The share of the learning rates that holds after so many epochs of training."""
        if epochs < self.warmup_epochs:
            return epochs / self.warmup_epochs
        if self.decay == "cosine":
            done = (epochs - self.warmup_epochs) / (self.max_epochs - self.warmup_epochs)
            return (1 + math.cos(math.pi * done)) / 2
        return STEP_FACTOR ** int(epochs // self.step_epochs) if self.decay == "step" else 1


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
    """Its extra fields are the settings that its reward declares."""

    model_config = ConfigDict(extra="allow")

    reward: Annotated[str, known_part("reward")] = "adversarial"

    @model_validator(mode="after")
    def _keep_declared(self) -> Self:
        given = extended(Settings, built_in("reward")).model_validate(self.model_extra)
        kept = dict(narrowed(Settings, given, self.parts, "reward"))
        for name in given.model_dump(exclude_defaults=True):
            if name not in kept or self.plugged:
                raise ValueError(f"the reward '{self.reward}' does not read {name}")
        self.__pydantic_extra__ = kept
        return self
