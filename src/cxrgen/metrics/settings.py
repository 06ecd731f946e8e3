"""Settings of scoring."""

from typing import Literal

from pydantic import PositiveInt

from cxrgen.settings_base import Settings


class ScoringSettings(Settings):
    tokens: Literal["coco", "r2gen"] = "coco"
    resamples: PositiveInt = 1000
    uncertain_is_positive: bool = True
