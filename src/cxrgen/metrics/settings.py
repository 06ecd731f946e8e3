"""Settings of scoring."""

from typing import Any, Literal

from pydantic import Field, PositiveInt

from cxrgen.settings_base import Listed, Settings

Tokens = Literal["coco", "r2gen", "r2gen-original"]
# Fixed beforehand, so that no verdict picks the scores that look best.
PRIMARY = ("finding_f1_pooled", "f1_macro", "cider")


class ScoringSettings(Settings):
    tokens: Tokens = "coco"
    resamples: PositiveInt = 1000
    uncertain_is_positive: bool = True
    # Metrics to score beside the default ones. Each is a name, or {name: its settings}.
    metrics: list[str | dict[str, dict[str, Any] | None]] = Field(default=[])
    baseline: str | None = None  # The system that each of the others is tested against.
    primary: Listed = Field(default=list(PRIMARY), min_length=1)  # The scores of the verdicts.
    by: Listed = Field(default=[])  # Columns whose values each get scores of their own.

    @property
    def chosen_metrics(self) -> dict[str, dict[str, Any]]:
        entries = ({entry: None} if isinstance(entry, str) else entry for entry in self.metrics)
        return {name: settings or {} for entry in entries for name, settings in entry.items()}
