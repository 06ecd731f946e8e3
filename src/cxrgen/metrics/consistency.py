"""How often reports contradict themselves."""

from collections.abc import Sequence

import numpy as np

from cxrgen.labels.contradictions import contradictions
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.resampling import Floats, weighted_mean


def contradiction_rate(reports: Sequence[str], labeler: Labeler, weights: Floats) -> Floats:
    """The share of reports with at least one contradiction. Lower is better."""
    clashing = {report for report in set(reports) if contradictions(report, labeler)}
    return weighted_mean(weights, np.array([report in clashing for report in reports], np.float64))
