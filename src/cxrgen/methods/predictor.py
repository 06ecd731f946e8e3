"""Reports for new films, from a model folder alone. A research tool: not for diagnosis."""

import math
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.study_films import StudyFilms
from cxrgen.methods.features import compute_features
from cxrgen.methods.film_summary import read_summaries
from cxrgen.methods.folder import load_model, override
from cxrgen.methods.grounded.settings import Denials
from cxrgen.methods.interface import Films, Prediction, Studies


class Predictor:
    """Runs on the CPU and needs no network. `trust_code` lets a plug-in's folder run its Python.

    `strictness` and `denials` replace those that a `grounded` model was fitted with.
    """

    def __init__(
        self,
        folder: str | PathLike[str],
        *,
        trust_code: bool = False,
        strictness: float | None = None,
        denials: Denials | None = None,
    ) -> None:
        if strictness is not None and not 0 <= strictness < math.inf:
            raise CxrgenError(f"The strictness is {strictness}. Give a number from 0 upwards.")
        if denials not in (None, *get_args(Denials)):
            raise CxrgenError(f"The denials are {denials!r}. Give seen or benchmark.")
        self._model = load_model(Path(folder), trust_code)
        override(self._model, Path(folder), strictness=strictness, denials=denials)
        self.gives_evidence = self._model.gives_evidence
        self._summaries = read_summaries(Path(folder))
        # Each is None if the model does not say, as a plug-in's may not.
        size, self.reads_indication = self._model.image_size, self._model.reads_indication
        self.image_size = size if isinstance(size, int) else None  # For `read_study`.

    def warnings(self, films: StudyFilms, indication: str | None = None) -> list[str]:
        """The warnings of `films`, and any on a missing indication or on unfamiliar films."""
        warnings = list(films.warnings)
        if self.reads_indication and indication is not None and not indication.strip():
            warnings.append("This model was trained to read the indication, and none was given.")
        if not self._summaries:
            return warnings
        size, summaries = self._summaries
        pixels = films.pixels(size)
        for place, (view, path) in enumerate(((FRONTAL, films.frontal), (LATERAL, films.lateral))):
            if place and films.frontal == films.lateral:
                break
            if differences := summaries[view].differences(pixels[place]):
                warnings.append(
                    f"{path.name} is unlike the {view} films of the training set: it is "
                    f"{' and '.join(differences)}. The report is less reliable."
                )
        return warnings

    def predict(self, films: StudyFilms, indication: str = "") -> Prediction:
        return next(self.predict_all([films], [indication]))

    def predict_all(
        self, studies: Sequence[StudyFilms], indications: Sequence[str] = ()
    ) -> Iterator[Prediction]:
        """A prediction for each study. They are made in batches, as in the workflow."""
        return iter(self._model.generate(studies_of(studies, indications)))


def studies_of(studies: Sequence[StudyFilms], indications: Sequence[str] = ()) -> Studies:
    def read(rows: pd.DataFrame, size: int) -> Films:
        return np.stack([studies[row].pixels(size) for row in rows.index])

    table = pd.DataFrame(
        [(str(n), str(films.frontal), str(films.lateral)) for n, films in enumerate(studies)],
        columns=["study_id", "frontal", "lateral"],
    ).assign(indication=list(indications) or "")
    return Studies(table, read, compute_features)
