"""How often reports contradict or repeat themselves."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from cxrgen.labels.contradictions import contradictions, repeats
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.metric import REFERENCE_SUFFIX, MeanMetric, Reports, Score
from cxrgen.metrics.resampling import Floats

_NOTE = (
    "Contradictions are the share of reports that state a finding and also deny it or call its "
    "organ normal. Lower is better. The built-in labeler finds them, whichever labeler scores."
)
_REPEATS_NOTE = (
    "Repeats are the share of reports that state, deny or call normal one thing in two sentences, "
    "in any words. Lower is better."
)


class FaultShare(MeanMetric):
    """The share of the reports, and of the references, in which `find` finds a fault."""

    needs_reference_text = False
    gives_shares = True
    resources = ("labeler", "contradictions.yaml")
    find: ClassVar[Callable[[str, Labeler], Sequence[object]]]

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        name = self.scores[0].name
        found = {name: self.has_fault(reports.texts)}
        if any(references.tokens):
            found[name + REFERENCE_SUFFIX] = self.has_fault(references.texts)
        return found

    def has_fault(self, texts: Sequence[str]) -> Floats:
        faulty = {text for text in set(texts) if type(self).find(text, self.labeler)}
        return np.array([text in faulty for text in texts], np.float64)


class Contradictions(FaultShare):
    find = contradictions
    scores = (
        Score("contradictions", "contradictions", "lower", note=_NOTE),
        Score("contradictions_reference", "contradictions, references", "lower", compared=False),
    )


class Repeats(FaultShare):
    find = repeats
    scores = (
        Score("repeats", "repeats", "lower", note=_REPEATS_NOTE, compared=False),
        Score("repeats_reference", "repeats, references", "lower", compared=False),
    )
