"""A plug-in that adds a metric. See docs/metrics.md."""

import numpy as np
from pydantic import BaseModel

from cxrgen.metrics.metric import MeanMetric, Reports, Score
from cxrgen.metrics.resampling import Floats

PARTS = {"metric": {"length": {"class": "LengthGap"}}}


class LengthGap(MeanMetric):
    """By how many tokens a report is longer or shorter than its reference, beyond `allowed`."""

    class Settings(BaseModel):
        allowed: int = 0

    scores = (Score("length_gap", "length gap", better="lower", table="language"),)

    def statistics(self, references: Reports, reports: Reports) -> dict[str, Floats]:
        wanted = np.array([len(text.split()) for text in references.tokens])
        written = np.array([len(text.split()) for text in reports.tokens])
        return {"length_gap": np.maximum(0, abs(written - wanted) - self.settings.allowed)}
