"""Settings of the page, and of the sheet for human evaluation."""

from typing import Annotated

from pydantic import Field, PositiveInt

from cxrgen.settings_base import Seed, Settings, UserPath


class PageSettings(Settings):
    max_studies: PositiveInt = 600
    film_size: Annotated[int, Field(ge=32)] = 160


class HumanEvaluation(Settings):
    systems: Annotated[list[str], Field(min_length=2, max_length=26)] = Field(
        default=["coatt", "hrgr-agent"]
    )
    studies: PositiveInt = 100
    seed: Seed = 0
    sheets: list[UserPath] = Field(default=[])
