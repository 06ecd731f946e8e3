"""Which findings of a report are right, wrong or missed, and the sentences that state them."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cxrgen.labels.findings import reader
from cxrgen.labels.findings.finding import Finding
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, OBSERVATIONS, binarize
from cxrgen.labels.schemas import OBSERVATION_LABELS
from cxrgen.metrics.findings import wrong_sides

RIGHT, WRONG, WRONG_SIDE = "right", "wrong", "side"


def read_findings(labels: Path, uncertain_is_positive: bool) -> dict[str, list[str]]:
    """Each study's positive observations."""
    table = OBSERVATION_LABELS.read(labels)
    return findings_of(table["study_id"], binarize(table, uncertain_is_positive))


def findings_of(studies: Iterable[str], labels: NDArray[np.bool_]) -> dict[str, list[str]]:
    rows = zip(studies, labels, strict=True)
    return {study: list(compress(OBSERVATIONS, row)) for study, row in rows}


def read_blank_observations(labels: Path) -> list[str]:
    """Those that no study has a value for."""
    table = OBSERVATION_LABELS.read(labels)
    return [name for name in OBSERVATIONS if table[name].isna().all()]


class Marker:
    """The scoring labeler says what a report states. The built-in one finds where."""

    def __init__(self) -> None:
        self._label = cache(builtin_labeler().label)

    def findings(self, sentence: str) -> set[str]:
        labels = self._label(sentence)
        return {name for name in labels if labels[name] not in (None, NEGATIVE)} - {NO_FINDING}

    def marks(
        self, sentences: Iterable[str], stated: Collection[str], true: Collection[str]
    ) -> list[str]:
        """For each sentence, WRONG if any of its findings is, else RIGHT, or nothing."""
        found = (self.findings(sentence).intersection(stated) for sentence in sentences)
        return [(RIGHT if own.issubset(true) else WRONG) if own else "" for own in found]

    def with_sides(
        self, reference: str, sentences: Sequence[str], marks: Sequence[str]
    ) -> tuple[list[str], list[str]]:
        """The marks with WRONG_SIDE among them, and the names of what is on the wrong side.

        A finding goes by its observation, unless it has none or another has that one right.
        """
        report = reader.read_findings("\n\n".join(sentences))
        misplaced = wrong_sides(reader.read_findings(reference), report)
        if not misplaced:
            return list(marks), []
        places = {(finding.name, finding.side) for finding in misplaced}
        sided = [
            WRONG_SIDE
            if mark != WRONG
            and any((own.name, own.side) in places for own in reader.read_findings(text).findings)
            else mark
            for text, mark in zip(sentences, marks, strict=True)
        ]
        others = (self.findings(_words(own)) for own in report.findings if own not in misplaced)
        placed = set().union(*others)
        names = (self.findings(_words(own)) - placed or {_words(own)} for own in misplaced)
        return sided, sorted(set().union(*names))


def _words(finding: Finding) -> str:
    return finding.name.replace("_", " ")
