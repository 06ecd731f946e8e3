"""The floor `indication`: a report chosen by why the study was ordered, without any film."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from cxrgen.errors import CxrgenError
from cxrgen.methods.floors.model import Floor, FloorDescription
from cxrgen.methods.interface import Studies

_TIE = 1e-9  # Cosines that differ only by rounding.


class ByIndication(Floor):
    """The last report has no indication. It is for a study that shares no word with any other."""

    def __init__(
        self, description: FloorDescription, reports: Sequence[str], indications: Sequence[str]
    ) -> None:
        super().__init__(description, reports)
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
