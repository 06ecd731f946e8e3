"""The floors `constant`, `random` and `indication`, which need no torch."""

import random
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Description, Model, Prediction, Studies
from cxrgen.models.settings import BackboneSettings
from cxrgen.settings_base import Settings
from cxrgen.text.constant_report import cross_validated_constants
from cxrgen.text.sentences import split_sentences

FloorKind = Literal["constant", "random", "nearest", "indication"]
_TIE = 1e-9  # Cosines that differ only by rounding.


class FloorDescription(Settings):
    floor: FloorKind
    image_size: int
    seed: int
    backbone: BackboneSettings | None = None
    feature_size: int = 0
    constant_row: int | None = None  # The training study whose report is the constant one.


class Floor(Model):
    def __init__(self, description: FloorDescription, reports: Sequence[str]) -> None:
        self.description, self.reports = description, list(reports)
        self.image_size, self.reads_indication = description.image_size, False

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        for row in self.choose(studies) if self.reports[1:] else [0] * len(studies):
            yield _retrieved(self.reports[row])

    def choose(self, studies: Studies) -> Iterator[int]:
        """Drawn by a checksum of the films, so that batching does not matter."""
        for films in studies.films(self.description.image_size):
            for study in films:
                draw = random.Random(f"{self.description.seed} {zlib.crc32(study.tobytes())}")
                yield draw.randrange(len(self.reports))

    def save(self, folder: Path) -> Description:
        """The reports are patients' data, so they stay in the cohort, where `load` finds them."""
        return {
            "floor": self.description.model_dump(mode="json", exclude={"backbone": {"weights"}})
        }


class ByIndication(Floor):
    """The floor `indication`: a report chosen by why the study was ordered, without any film.

    The last report has no indication. It is for a study that shares no word with any other.
    """

    def __init__(
        self, description: FloorDescription, reports: Sequence[str], indications: Sequence[str]
    ) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        super().__init__(description, reports)
        self.image_size, self.reads_indication = None, True
        self._words = TfidfVectorizer()
        try:
            self._known = self._words.fit_transform(indications).T.tocsr()
        except ValueError as error:
            raise CxrgenError(
                "No training study has an indication. Give the source's reports one, or remove "
                "`indication` from the cohort's context."
            ) from error
        counts = Counter(reports)
        self._counts = np.array([counts[report] for report in self.reports[:-1]])

    def choose(self, studies: Studies) -> Iterator[int]:
        """By the cosine of TF-IDF vectors. Of studies that tie, that with the commonest report."""
        for indication in studies.table["indication"]:
            cosines = (self._words.transform([indication]) @ self._known).toarray()[0]
            if cosines.any():
                yield int(np.argmax(self._counts * (cosines >= cosines.max() - _TIE)))
            else:
                yield len(self.reports) - 1


class CrossValidatedConstant(Model):
    """The floor `constant` of a cohort that has no training split."""

    reads_indication = False

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        references, patients = (list(studies.table[name]) for name in ("findings", "patient_id"))
        return map(_retrieved, cross_validated_constants(references, patients))


def _retrieved(report: str) -> Prediction:
    sentences = split_sentences(report)
    return Prediction(" ".join(sentences), sentences=[(sentence, True) for sentence in sentences])
