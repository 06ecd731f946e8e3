"""The floor `indication`: a report chosen by why the study was ordered, without any film."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.feature_extraction.text import TfidfVectorizer

from cxrgen.artifacts.parquet import Artifact
from cxrgen.errors import CxrgenError
from cxrgen.methods.floors.model import Floor, FloorDescription
from cxrgen.methods.interface import Description, Studies

INDICATIONS_FILE = "indications.parquet"
INDICATIONS = Artifact("floor-indications", {"indication": pa.string()})
_TIE = 1e-9  # Cosines that differ only by rounding.


class ByIndication(Floor):
    """The last report has no indication. It is for a study that shares no word with any other."""

    def __init__(
        self, description: FloorDescription, reports: Sequence[str], indications: Sequence[str]
    ) -> None:
        super().__init__(description, reports)
        self.indications, self._words = list(indications), TfidfVectorizer()
        try:
            self._known = self._words.fit_transform(self.indications).T.tocsr()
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

    def save(self, folder: Path) -> Description:
        INDICATIONS.write(pd.DataFrame({"indication": self.indications}), folder / INDICATIONS_FILE)
        return super().save(folder)

    @classmethod
    def load(cls, description: FloorDescription, reports: Sequence[str], folder: Path) -> Self:
        indications = INDICATIONS.read(folder / INDICATIONS_FILE)["indication"]
        return cls(description, reports, list(indications))
