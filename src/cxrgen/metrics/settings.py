"""Settings of scoring."""

from typing import Any, Literal

from pydantic import Field, PositiveInt

from cxrgen.settings_base import Settings

Tokens = Literal["coco", "r2gen", "r2gen-original"]


class ScoringSettings(Settings):
    tokens: Tokens = "coco"
    resamples: PositiveInt = 1000
    uncertain_is_positive: bool = True
    # Metrics to score beside the default ones. Each is a name, or {name: its settings}.
    metrics: list[str | dict[str, dict[str, Any] | None]] = Field(default=[])

    @property
    def chosen_metrics(self) -> dict[str, dict[str, Any]]:
        entries = ({entry: None} if isinstance(entry, str) else entry for entry in self.metrics)
        return {name: settings or {} for entry in entries for name, settings in entry.items()}
