"""Which findings of a report are right, wrong or missed, and the sentences that state them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from cxrgen.labels.findings.finding import Finding
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, OBSERVATIONS
from cxrgen.metrics.findings import wrong_sides

RIGHT, WRONG, WRONG_SIDE = "right", "wrong", "side"


def findings_of(studies: Iterable[str], labels: NDArray[np.bool_]) -> dict[str, list[str]]:
    """The names of each study's positive observations."""
    rows = zip(studies, labels, strict=True)
    return {study: list(compress(OBSERVATIONS, row)) for study, row in rows}


def observations_in(sentence: str) -> set[str]:
    """The built-in labeler finds the sentences behind findings, whichever labeler scores."""
    labels = builtin_labeler().label(sentence)
    return {name for name in labels if labels[name] not in (None, NEGATIVE)} - {NO_FINDING}


def mark_sentences(
    sentences: Iterable[str], stated: Collection[str], true: Collection[str]
) -> list[str]:
    """For each sentence, WRONG if any of its findings is, else RIGHT, or nothing."""
    found = (observations_in(sentence).intersection(stated) for sentence in sentences)
    return [(RIGHT if names.issubset(true) else WRONG) if names else "" for names in found]


def mark_sides(
    reference: str, sentences: Sequence[str], marks: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Mark the sentences that put a finding on the wrong side, and name those findings.

    A finding is named by its observation, or by its own words if it has no observation or
    another finding gets that observation right.
    """
    report = read_findings("\n\n".join(sentences))
    misplaced = wrong_sides(read_findings(reference), report)
    if not misplaced:
        return list(marks), []
    places = {(finding.name, finding.side) for finding in misplaced}
    sided = list(marks)
    for index, sentence in enumerate(sentences):
        stated = {(finding.name, finding.side) for finding in read_findings(sentence).findings}
        if marks[index] != WRONG and stated & places:
            sided[index] = WRONG_SIDE
    others = (_words(finding) for finding in report.findings if finding not in misplaced)
    placed = set().union(*map(observations_in, others))
    names = (observations_in(words) - placed or {words} for words in map(_words, misplaced))
    return sided, sorted(set().union(*names))


def _words(finding: Finding) -> str:
    return finding.name.replace("_", " ")
