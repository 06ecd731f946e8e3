"""Settings of the page, and of the sheet for human evaluation."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveInt

from cxrgen.settings_base import Seed, Settings, UserPath

BLANK_SHEET = "human_evaluation/sheet.csv"


def _not_the_blank(path: Path) -> Path:
    if path.match(f"cohorts/*/{BLANK_SHEET}"):
        raise ValueError("a rerun would overwrite this file, so move the filled-in sheet elsewhere")
    return path


class PageSettings(Settings):
    max_studies: PositiveInt = 600
    film_size: Annotated[int, Field(ge=32)] = 160


class HumanEvaluation(Settings):
    systems: Annotated[list[str], Field(min_length=2, max_length=26)] = Field(
        default=["coatt", "hrgr-agent"]
    )
    studies: PositiveInt = 100
    seed: Seed = 0
    sheets: list[Annotated[UserPath, AfterValidator(_not_the_blank)]] = Field(default=[])
