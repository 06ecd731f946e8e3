"""Reports for new films, from a model folder alone. A research tool: not for diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.interfaces import Encoding
from cxrgen.systems.floors import Floor
from cxrgen.systems.folder import load_model
from cxrgen.systems.system import System


class Films(Protocol):
    """What `cxrgen.data.study_films.read_study` gives. Systems decode no files themselves."""

    def pixels(self, size: int) -> NDArray[np.uint8]:
        """[2, size, size], the frontal film first."""


@dataclass(frozen=True)
class Prediction:
    report: str
    # Name to probability. Empty where the system predicts none.
    observations: dict[str, float]
    mesh: dict[str, float]


class Predictor:
    """Runs on the CPU and needs no network. `trust_code` lets a plug-in's folder run its Python."""

    def __init__(self, folder: str | PathLike[str], *, trust_code: bool = False) -> None:
        self._model = load_model(Path(folder), trust_code=trust_code)

    def predict(self, films: Films) -> Prediction:
        if isinstance(self._model, Floor):
            reports, _ = self._model.predict(_batch(films, self._model.description.image_size))
            return Prediction(reports[0], {}, {})
        return _predict(self._model, _batch(films, self._model.architecture.image_size))


def _batch(films: Films, size: int) -> Tensor:
    return torch.from_numpy(films.pixels(size))[None]


def _predict(system: System, films: Tensor) -> Prediction:
    encoder = system.generator.encoder
    encodings: list[Encoding] = []
    with encoder.register_forward_hook(lambda _encoder, _inputs, result: encodings.append(result)):
        (report,), concepts = system.predict(films)
    observations, mesh = encodings[0].observations, encodings[0].mesh
    if system.mlc:
        chances = system.mlc.without_weights(concepts)
        observations, mesh = chances.tensor_split([len(OBSERVATIONS)], dim=1)
    return Prediction(
        report, _named(OBSERVATIONS, observations), _named(system.architecture.mesh_terms, mesh)
    )


def _named(names: Sequence[str], chances: Tensor) -> dict[str, float]:
    return dict(zip(names, chances[0].tolist(), strict=True)) if chances.numel() else {}
