"""Which findings of a report are right, wrong or missed, and the sentences that state them."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, OBSERVATIONS, binarize
from cxrgen.labels.schemas import OBSERVATION_LABELS

RIGHT, WRONG = "right", "wrong"
builtin_labeler = cache(Labeler)  # Reading its rules takes a second or two.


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
