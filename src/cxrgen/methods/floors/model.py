"""The floors `constant` and `random`, which need no torch."""

import random
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.methods.interface import Description, Model, Prediction, Studies
from cxrgen.models.settings import BackboneSettings
from cxrgen.settings_base import Settings
from cxrgen.text.sentences import split_sentences

REPORTS_FILE = "reports.parquet"
FLOOR_REPORTS = Artifact("floor-reports", {"report": pa.string()})
FloorKind = Literal["constant", "random", "nearest", "indication"]


class FloorDescription(Settings):
    floor: FloorKind
    image_size: int
    seed: int
    backbone: BackboneSettings | None = None
    feature_size: int = 0


class Floor(Model):
    def __init__(self, description: FloorDescription, reports: Sequence[str]) -> None:
        self.description, self.reports = description, list(reports)

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        for row in self.choose(studies) if self.reports[1:] else [0] * len(studies):
            sentences = split_sentences(self.reports[row])
            yield Prediction(" ".join(sentences), sentences=[(each, True) for each in sentences])

    def choose(self, studies: Studies) -> Iterator[int]:
        """Drawn by a checksum of the films, so that batching does not matter."""
        for films in studies.films(self.description.image_size):
            for study in films:
                draw = random.Random(f"{self.description.seed} {zlib.crc32(study.tobytes())}")
                yield draw.randrange(len(self.reports))

    def save(self, folder: Path) -> Description:
        FLOOR_REPORTS.write(pd.DataFrame({"report": self.reports}), folder / REPORTS_FILE)
        return {
            "floor": self.description.model_dump(mode="json", exclude={"backbone": {"weights"}})
        }
