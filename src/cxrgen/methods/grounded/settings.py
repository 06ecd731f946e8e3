"""The settings of `grounded`. Their defaults were chosen on IU X-Ray. See docs/grounded.md."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from cxrgen.methods.films.probe_settings import ProbeSettings


class GroundedSettings(ProbeSettings):
    strictness: NonNegativeFloat = 1.1
    min_reports: PositiveInt = 3
    bleu_weight: NonNegativeFloat = 10
    max_edits: NonNegativeInt = 3
