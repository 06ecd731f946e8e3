"""Reports for new films, from a model folder alone. A research tool: not for diagnosis."""

import math
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.images.study_films import StudyFilms
from cxrgen.methods.films.features import compute_features
from cxrgen.methods.folder import load_model
from cxrgen.methods.interface import Films, Prediction, Studies


class Predictor:
    """Runs on the CPU and needs no network. `trust_code` lets a plug-in's folder run its Python.

    `strictness` replaces the one that a `grounded` model was fitted with.
    """

    def __init__(
        self,
        folder: str | PathLike[str],
        *,
        trust_code: bool = False,
        strictness: float | None = None,
    ) -> None:
        if strictness is not None and not 0 <= strictness < math.inf:
            raise CxrgenError(f"The strictness is {strictness}. Give a number from 0 upwards.")
        self._model = load_model(Path(folder), trust_code)
        if strictness is not None:
            if not hasattr(self._model, "strictness"):
                raise CxrgenError(
                    f"Only `grounded` has a strictness. {folder} holds another system."
                )
            self._model.strictness = strictness

    def predict(self, films: StudyFilms, indication: str = "") -> Prediction:
        return next(self.predict_all([films], [indication]))

    def predict_all(
        self, studies: Sequence[StudyFilms], indications: Sequence[str] = ()
    ) -> Iterator[Prediction]:
        """In batches, as the workflow generates."""

        def read(rows: pd.DataFrame, size: int) -> Films:
            return np.stack([studies[row].pixels(size) for row in rows.index])

        table = pd.DataFrame(
            [(str(row), str(own.frontal), str(own.lateral)) for row, own in enumerate(studies)],
            columns=["study_id", "frontal", "lateral"],
        ).assign(indication=list(indications) or "")
        return iter(self._model.generate(Studies(table, read, compute_features)))
