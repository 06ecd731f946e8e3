"""Settings of the page, of claims, and of the sheet for human evaluation."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    FiniteFloat,
    PositiveInt,
    model_validator,
)

from cxrgen.settings_base import Listed, Seed, Settings, UserPath

BLANK_SHEET = "human_evaluation/sheet.csv"


def _not_the_blank(path: Path) -> Path:
    if path.match(f"cohorts/*/{BLANK_SHEET}"):
        raise ValueError("a rerun would overwrite this file, so move the filled-in sheet elsewhere")
    return path


class PageSettings(Settings):
    max_studies: PositiveInt = 600
    film_size: Annotated[int, Field(ge=32)] = 224


class HumanEvaluation(Settings):
    systems: Annotated[list[str], Field(min_length=2, max_length=26)] = Field(
        default=["coatt", "hrgr-agent"]
    )
    studies: PositiveInt = 100
    seed: Seed = 0
    sheets: list[Annotated[UserPath, AfterValidator(_not_the_blank)]] = Field(default=[])


class LatexSettings(Settings):
    """The table `summary`, which is meant for a paper."""

    metrics: Listed = Field(default=[], max_length=10)  # Without any: the primary and usual ones.
    caption: str = ""
    label: Annotated[str, Field(pattern=r"^[A-Za-z0-9:._-]+$")] = "tab:summary"


class ClaimSettings(Settings):
    """That `system` is better than each system in `beats`, on each of `scores`."""

    system: str
    beats: Annotated[Listed, Field(min_length=1)]
    scores: Annotated[Listed, Field(min_length=1)]
    says: str = ""
    source: str = ""
    # By rival and score: the system's score less the rival's, where the source gives it.
    published: dict[str, dict[str, FiniteFloat]] = Field(default={})

    @model_validator(mode="after")
    def _check_repeats(self) -> Self:
        for names in ([self.system, *self.beats], self.scores):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"'{repeated[0]}' is named twice")
        return self

    @model_validator(mode="after")
    def _check_published(self) -> Self:
        for rival, effects in self.published.items():
            if rival not in self.beats:
                raise ValueError(f"published names '{rival}', which is not in beats")
            if unclaimed := [score for score in effects if score not in self.scores]:
                raise ValueError(f"published names '{unclaimed[0]}', which is not in scores")
        return self

    def against(self, rivals: list[str]) -> Self:
        """The same claim, about these of its rivals alone."""
        published = {rival: self.published[rival] for rival in rivals if rival in self.published}
        return self.model_copy(update={"beats": rivals, "published": published})
