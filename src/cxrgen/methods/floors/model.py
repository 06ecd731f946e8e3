"""The floors `constant` and `random`, which need no torch."""

import random
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from cxrgen.methods.interface import Description, Model, Prediction, Studies
from cxrgen.models.settings import BackboneSettings
from cxrgen.settings_base import Settings
from cxrgen.text.constant_report import cross_validated_constants
from cxrgen.text.sentences import split_sentences

FloorKind = Literal["constant", "random", "nearest", "indication"]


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
        """The reports are patients' own, so they stay in the cohort, where `load` finds them."""
        return {
            "floor": self.description.model_dump(mode="json", exclude={"backbone": {"weights"}})
        }


class CrossValidatedConstant(Model):
    """The floor `constant` of a cohort that has no training split."""

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        references, patients = (list(studies.table[name]) for name in ("findings", "patient_id"))
        return map(_retrieved, cross_validated_constants(references, patients))


def _retrieved(report: str) -> Prediction:
    sentences = split_sentences(report)
    return Prediction(" ".join(sentences), sentences=[(sentence, True) for sentence in sentences])
