"""Reports for new films, from a model folder alone. A research tool: not for diagnosis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cxrgen.errors import CxrgenError
from cxrgen.grounded.folder import holds_grounded, load_grounded
from cxrgen.grounded.system import Grounded, named
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.interfaces import Encoding
from cxrgen.systems.floors import Floor
from cxrgen.systems.folder import load_model
from cxrgen.systems.system import System


class Films(Protocol):
    """What `cxrgen.images.study_films.read_study` gives. Systems decode no files themselves."""

    def pixels(self, size: int) -> NDArray[np.uint8]:
        """[2, size, size], the frontal film first."""


@dataclass(frozen=True)
class Prediction:
    report: str
    # Name to probability. Empty where the system predicts none.
    observations: dict[str, float]
    mesh: dict[str, float]
    # Those of `observations` that the report states. Only `grounded` writes from them.
    findings: dict[str, float] | None = None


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
        folder, self._strictness = Path(folder), strictness
        is_grounded = holds_grounded(folder)
        if strictness is not None and not is_grounded:
            raise CxrgenError(f"Only `grounded` has a strictness. {folder} holds another system.")
        if strictness is not None and not 0 <= strictness < math.inf:
            raise CxrgenError(f"The strictness is {strictness}. Give a number from 0 upwards.")
        self._model = load_grounded(folder) if is_grounded else load_model(folder, trust_code)

    def predict(self, films: Films) -> Prediction:
        if isinstance(self._model, Grounded):
            batch = _batch(films, self._model.description.image_size)
            return _compose(self._model, batch, self._strictness)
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


def _compose(model: Grounded, films: Tensor, strictness: float | None) -> Prediction:
    likeness = model.likeness(model.read(films))
    probabilities = model.probabilities(likeness)
    stated = model.decide(probabilities, strictness)
    (report,) = model.write(stated, model.chances(likeness))
    observations = _named(OBSERVATIONS, probabilities)
    findings = {name: observations[name] for name in named(stated[0])}
    return Prediction(report.text, observations, {}, findings)


def _named(names: Sequence[str], chances: Tensor) -> dict[str, float]:
    return dict(zip(names, chances[0].tolist(), strict=True)) if chances.numel() else {}
