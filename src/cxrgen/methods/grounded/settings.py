"""The settings of `grounded`, and the file that says what each strictness gives."""

from typing import Annotated, Literal, Self

import pyarrow as pa
from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from cxrgen.artifacts.parquet import Artifact
from cxrgen.methods.probes.settings import ProbeSettings
from cxrgen.settings_base import Fraction, Settings
from cxrgen.training.settings import Augmentation

# `seen` denies only what the model can see, and `benchmark` whatever the training reports do.
Denials = Literal["seen", "benchmark"]


class Tuning(Settings):
    """How copies of the last backbone are tuned. With no epochs, there are none."""

    epochs: NonNegativeInt = 0
    folds: Annotated[int, Field(ge=2)] = 2
    learning_rate: PositiveFloat = 1e-4
    head_learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.05
    batch_size: Annotated[int, Field(ge=2)] = 32
    augmentation: Augmentation = Augmentation(crop=0.92, rotation=9)
    exposure: Fraction = 0.2
    weight: PositiveFloat = 1


class GroundedSettings(ProbeSettings):
    """The defaults were chosen on IU X-Ray. See docs/grounded.md."""

    style: Literal["calibrated", "assertive"] = "calibrated"
    denials: Denials = "seen"
    least_hedged: Fraction = 0.1
    max_hedges: PositiveInt | None = 3
    wording_groups: PositiveInt = 96
    strictness: NonNegativeFloat = 1.1
    min_reports: PositiveInt = 3
    bleu_weight: NonNegativeFloat = 10
    max_edits: NonNegativeInt = 3
    tuning: Tuning = Tuning()

    @model_validator(mode="after")
    def _check_tuning(self) -> Self:
        if self.tuning.epochs and not self.readers:
            raise ValueError("tuning needs a backbone")
        return self


CURVE_FILE = "curve.parquet"
STRICTNESSES = (0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0)

# On the validation split: how many of the 13 observations are in the references, stated, and both.
CURVE = Artifact(
    "strictness-curve",
    {
        "strictness": pa.float64(),
        "chosen": pa.bool_(),
        **dict.fromkeys(("studies", "true", "stated", "right"), pa.int64()),
    },
)
