"""The settings of `grounded`. Their defaults were chosen on IU X-Ray. See docs/grounded.md."""

from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from cxrgen.methods.probes.settings import ProbeSettings
from cxrgen.settings_base import Fraction

# `seen` denies only what the model can see, and `benchmark` whatever the training reports do.
Denials = Literal["seen", "benchmark"]


class GroundedSettings(ProbeSettings):
    style: Literal["calibrated", "assertive"] = "calibrated"
    denials: Denials = "seen"
    least_hedged: Fraction = 0.1
    wording_groups: PositiveInt = 96
    strictness: NonNegativeFloat = 1.1
    min_reports: PositiveInt = 3
    bleu_weight: NonNegativeFloat = 10
    max_edits: NonNegativeInt = 3
