"""How often reports contradict or repeat themselves."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from cxrgen.labels.contradictions import contradictions
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.repeats import repeats
from cxrgen.metrics.metric import MeanMetric, Reports, Score
from cxrgen.metrics.resampling import Floats, weighted_mean

_NOTE = (
    "Contradictions are the share of reports that state a finding and also deny it or call its "
    "organ normal. Lower is better. The built-in labeler finds them, whichever labeler scores."
)
_REPEATS_NOTE = (
    "Repeats are the share of reports that state, deny or call normal one thing in two sentences, "
    "in any words. Lower is better."
)


class Contradictions(MeanMetric):
    needs_reference_text = False
    gives_shares = True
    resources = ("labeler", "contradictions.yaml")
    scores = (
        Score("contradictions", "contradictions", "lower", note=_NOTE),
        Score("contradictions_reference", "contradictions, references", "lower", compared=False),
    )

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        found = {"contradictions": _having(contradictions, reports.texts, self.labeler)}
        if any(references.tokens):
            found["contradictions_reference"] = _having(
                contradictions, references.texts, self.labeler
            )
        return found


class Repeats(MeanMetric):
    needs_reference_text = False
    gives_shares = True
    resources = Contradictions.resources
    scores = (
        Score("repeats", "repeats", "lower", note=_REPEATS_NOTE, compared=False),
        Score("repeats_reference", "repeats, references", "lower", compared=False),
    )

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        found = {"repeats": _having(repeats, reports.texts, self.labeler)}
        if any(references.tokens):
            found["repeats_reference"] = _having(repeats, references.texts, self.labeler)
        return found


def contradiction_rate(reports: Sequence[str], labeler: Labeler, weights: Floats) -> Floats:
    """The share of reports with at least one contradiction."""
    return weighted_mean(weights, _having(contradictions, reports, labeler))


def _having(
    faults: Callable[[str, Labeler], Sequence[object]], reports: Sequence[str], labeler: Labeler
) -> Floats:
    faulty = {report for report in set(reports) if faults(report, labeler)}
    return np.array([report in faulty for report in reports], np.float64)
