"""How often reports contradict themselves."""

from collections.abc import Mapping, Sequence

import numpy as np

from cxrgen.labels.contradictions import contradictions
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.metric import MeanMetric, Reports, Score
from cxrgen.metrics.resampling import Floats, weighted_mean

_NOTE = (
    "Contradictions are the share of reports that state a finding and also deny it or call its "
    "organ normal. Lower is better. The built-in labeler finds them, whichever labeler scores."
)


class Contradictions(MeanMetric):
    needs_reference_text = False
    resources = ("labeler", "contradictions.yaml")
    scores = (
        Score("contradictions", "contradictions", "lower", note=_NOTE),
        Score("contradictions_reference", "contradictions, references", "lower", compared=False),
    )

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        found = {"contradictions": _clashing(reports.texts, self.labeler)}
        if any(references.tokens):
            found["contradictions_reference"] = _clashing(references.texts, self.labeler)
        return found


def contradiction_rate(reports: Sequence[str], labeler: Labeler, weights: Floats) -> Floats:
    """The share of reports with at least one contradiction."""
    return weighted_mean(weights, _clashing(reports, labeler))


def _clashing(reports: Sequence[str], labeler: Labeler) -> Floats:
    clashing = {report for report in set(reports) if contradictions(report, labeler)}
    return np.array([report in clashing for report in reports], np.float64)
