"""Settings of a cohort's selection and split."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from cxrgen.settings_base import Fraction, Seed, Settings


class SelectionSettings(Settings):
    views: Literal["both", "any"] = "both"
    min_sentences: PositiveInt = 3
    require_labels: bool = True
    min_mesh_count: PositiveInt = 20
    max_normal_share: Annotated[float, Field(gt=0, le=1)] = 0.6
    sample: PositiveInt | None = None
    sample_normal_share: Fraction | None = None
    uncertain_is_positive: bool = True
    seed: Seed = 0


class SplitSettings(Settings):
    train: NonNegativeFloat = 7
    val: NonNegativeFloat = 1
    test: PositiveFloat = 2
    seed: Seed = 0

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if bool(self.train) != bool(self.val):
            raise ValueError("train and val must both be above 0, or both 0 to test every study")
        return self

    @property
    def shares(self) -> dict[str, float]:
        parts = {"train": self.train, "val": self.val, "test": self.test}
        return {split: part / sum(parts.values()) for split, part in parts.items()}
