"""The settings of `tuned-vlm` and `reinforced-vlm`. See docs/tuning.md."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from cxrgen.methods.prompted.settings import VlmSettings
from cxrgen.models.part_settings import PlusAdversarialSettings
from cxrgen.models.settings import Decoding
from cxrgen.plugins.part import Part, PartKind
from cxrgen.settings_base import Settings

REWARDS = ("findings", "adversarial")
# These say how a job is run and not what it learns, so they are no part of a key.
Processes = Annotated[PositiveInt, Field(exclude=True)]
Threads = Annotated[PositiveInt | None, Field(exclude=True)]


class Lora(Settings):
    rank: PositiveInt = 16
    alpha: PositiveFloat = 32


class TuningSchedule(Settings):
    learning_rate: PositiveFloat | None = None  # None follows the stage, and whether it is LoRA.
    batch_size: PositiveInt = 16  # Studies in a step, over all processes.
    max_epochs: PositiveInt = 3
    patience: PositiveInt = 1
    epoch_studies: PositiveInt | None = None  # None is the size of the training split.
    val_studies: PositiveInt = 500


class GrpoSchedule(TuningSchedule):
    batch_size: PositiveInt = 8
    max_epochs: PositiveInt = 8
    patience: PositiveInt = 3
    epoch_studies: PositiveInt | None = 256


class TunedVlmSettings(VlmSettings):
    # float16 is left out, since its gradients underflow.
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"
    lora: Lora | None = Lora()  # None tunes the weights themselves.
    freeze_vision: bool = True
    training: TuningSchedule = TuningSchedule()
    decoding: Decoding = Field(default=Decoding(), exclude=True)  # No part of what is trained.
    processes: Processes = 1
    threads: Threads = None

    @model_validator(mode="after")
    def _check_batch(self) -> Self:
        _check_shares(self.training, self.processes)
        return self


class ReinforcedVlmSettings(PlusAdversarialSettings):
    base: str
    reward: str = "findings"
    plugged: dict[PartKind, Part] = Field(default={})  # The loader puts a plug-in's reward here.
    samples: Annotated[int, Field(ge=2)] = 8
    temperature: PositiveFloat = 1
    kl_weight: NonNegativeFloat = 0.04
    training: GrpoSchedule = GrpoSchedule()
    decoding: Decoding | None = Field(default=None, exclude=True)  # None: as its base decodes.
    processes: Processes = 1

    @model_validator(mode="after")
    def _check_reward(self) -> Self:
        if not self.plugged and self.reward not in REWARDS:
            known = ", ".join(REWARDS)
            raise ValueError(f"no reward is called '{self.reward}'; choose {known} or a plug-in's")
        for name, field in PlusAdversarialSettings.model_fields.items():
            if self.reward != "adversarial" and getattr(self, name) != field.default:
                raise ValueError(f"the reward '{self.reward}' does not read {name}")
        _check_shares(self.training, self.processes)
        return self


def _check_shares(schedule: TuningSchedule, processes: int) -> None:
    if schedule.batch_size % processes:
        raise ValueError(
            f"training.batch_size is {schedule.batch_size}, which {processes} processes cannot "
            "share evenly"
        )
