"""How often reports contradict or repeat themselves, or speak of a film that they never saw."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np

from cxrgen.labels.comparisons import is_comparison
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
_COMPARISONS_NOTE = (
    "Invented comparisons are the share of reports that speak of an earlier film or of change "
    "where the reference does not. Lower is better."
)


class FaultShare(MeanMetric):
    """The share of the reports, and of the references, in which `find` finds a fault."""

    needs_reference_text = False
    gives_shares = True
    resources = ("labeler", "contradictions.yaml")
    find: ClassVar[Callable[[str, Labeler], Sequence[object]]]

    def __init__(self, settings: Any, labeler: Labeler) -> None:
        super().__init__(settings, labeler)
        self._is_faulty = cache(lambda text: bool(type(self).find(text, labeler)))

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        name = self.scores[0].name
        found = {name: self.has_fault(reports.texts)}
        if any(references.tokens):
            found[name + REFERENCE_SUFFIX] = self.has_fault(references.texts)
        return found

    def has_fault(self, texts: Sequence[str]) -> Floats:
        return np.array(list(map(self._is_faulty, texts)), np.float64)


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


class InventedComparisons(MeanMetric):
    gives_shares = True
    resources = ("labeler", "findings")
    scores = (
        Score(
            "invented_comparisons",
            "invented comparisons",
            "lower",
            compared=False,
            note=_COMPARISONS_NOTE,
        ),
    )

    def __init__(self, settings: Any, labeler: Labeler) -> None:
        super().__init__(settings, labeler)
        of_sentence = cache(is_comparison)
        self._compares = cache(lambda text: any(map(of_sentence, labeler.sentences(text))))

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        pairs = zip(references.texts, reports.texts, strict=True)
        invented = [self._compares(report) and not self._compares(true) for true, report in pairs]
        return {"invented_comparisons": np.array(invented, np.float64)}
