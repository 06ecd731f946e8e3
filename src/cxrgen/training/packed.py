"""One split of a cohort, as a method is fitted on it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cxrgen.cohorts.schemas import LABELS_ONLY, SAMPLES
from cxrgen.runtime.device import Precision
from cxrgen.runtime.shards import IndexedArray, StudyArray, open_array

INFERENCE_BATCH_SIZE = 32


def in_batches(count: int, size: int = INFERENCE_BATCH_SIZE) -> Iterator[list[int]]:
    """Rows in their order, for inference."""
    return (list(range(start, min(start + size, count))) for start in range(0, count, size))


def indications_of(table: pd.DataFrame) -> list[str]:
    """Empty where a study has none."""
    return list(table["indication"].fillna("")) if "indication" in table else [""] * len(table)


@dataclass(frozen=True)
class PackedStudies:
    """Only the rows of one split are kept, so that a stage cannot look at another."""

    table: pd.DataFrame  # In the columns of SAMPLES. The text to learn is `findings`.
    arrays: Sequence[StudyArray]  # The cohort's films or features, by `image_row`.
    # Of the training split: further studies, which have no report. An unknown label is blank.
    labels_only: pd.DataFrame | None = None

    @classmethod
    def read(cls, samples: Path, split: str, images: Iterable[Path]) -> Self:
        table = SAMPLES.read(samples)
        studies = table[table["split"] == split].reset_index(drop=True).infer_objects()
        labels_only = table[table["split"] == LABELS_ONLY] if split == "train" else None
        return cls(studies, [open_array(file) for file in images], labels_only)

    def with_labels_only(self) -> Self:
        """These studies, and then those without a report, for what learns to read the film."""
        if self.labels_only is None or self.labels_only.empty:
            return self
        return type(self)(pd.concat([self.table, self.labels_only], ignore_index=True), self.arrays)

    @property
    def has_report(self) -> NDArray[np.bool_]:
        return (self.table.reindex(columns=["split"])["split"] != LABELS_ONLY).to_numpy()

    @property
    def sources(self) -> NDArray[np.intp]:
        """A number for each study's source. The cohort's own is 0."""
        return pd.factorize(self.table.reindex(columns=["source"])["source"])[0] + 1

    @property
    def precision(self) -> Precision | None:
        """The one in which its features were computed. None if it has none."""
        made_by = (array.backbone for array in self.arrays if isinstance(array, IndexedArray))
        return next((backbone["precision"] for backbone in made_by if backbone), None)

    def __len__(self) -> int:
        return len(self.table)

    def batches(self) -> Iterator[list[int]]:
        return in_batches(len(self))

    def images(self, rows: list[int]) -> list[NDArray[Any]]:
        """Features for each frozen backbone that the method needs, and otherwise uint8 films."""
        places = self.table["image_row"].to_numpy()[rows]
        return [array[places] for array in self.arrays]
