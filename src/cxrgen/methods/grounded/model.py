"""`grounded`: probes on frozen features decide the findings, and a composer words the report."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd
import torch
from pydantic import PositiveInt
from torch import Tensor

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.films.directions import FilmReader, flatten
from cxrgen.methods.films.probe_settings import WEIGHT_FILES
from cxrgen.methods.grounded.composer import Composer
from cxrgen.methods.grounded.curve import CURVE, CURVE_FILE
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.wording import FINDINGS, NOTHING_SEEN, STATEMENTS, WORDING
from cxrgen.methods.interface import Description, Model, Prediction, Studies
from cxrgen.settings_base import Settings
from cxrgen.training.device import choose_device
from cxrgen.training.weights import WEIGHTS_FILE, load_weights, save_weights

WORDING_FILE = "wording.parquet"
_RENAMED_SINCE_1 = {"bars": "thresholds", "unmixing": "reference_weights"}
_ROWS_AT_ONCE = 256
_OUR_OWN = {NOTHING_SEEN, *STATEMENTS.values()}


class GroundedDescription(Settings):
    settings: GroundedSettings
    image_size: PositiveInt
    parts: list[PositiveInt]  # The size of each part of the features.


class Grounded(Model, FilmReader):
    memory: Tensor  # The training studies' directions.
    thresholds: Tensor  # Each observation is stated above this probability, at strictness 1.
    probes: Tensor  # From the kernel to each observation's log-odds.
    intercepts: Tensor
    reference_weights: Tensor  # From the kernel to the probability of each training report.

    def __init__(self, description: GroundedDescription, wording: pd.DataFrame) -> None:
        super().__init__(description.settings, description.image_size, description.parts)
        self.description, self.wording = description, wording
        self.strictness, self.curve = description.settings.strictness, pd.DataFrame()
        studies, size = len(wording), sum(description.parts)
        self.register_buffer("memory", torch.zeros(studies, size, dtype=torch.float16))
        for name, shape in {
            "thresholds": (len(OBSERVATIONS),),
            "probes": (studies, len(OBSERVATIONS)),
            "intercepts": (len(OBSERVATIONS),),
            "reference_weights": (studies, studies),
        }.items():
            self.register_buffer(name, torch.zeros(shape))

    @cached_property
    def composer(self) -> Composer:
        settings = self.description.settings
        return Composer(self.wording, settings.bleu_weight, settings.max_edits)

    def use_device(self, device: str) -> None:
        self.backbones.to(choose_device(device))

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        for images in self.read(studies):
            yield from self.predict(images)

    def predict(self, images: Sequence[Tensor]) -> Iterator[Prediction]:
        kernel = self.kernel(images)
        probabilities = self.probabilities(kernel)
        references = self.weigh_references(kernel).double().numpy()
        for own, stated, row in zip(
            probabilities, self.decide(probabilities), references, strict=True
        ):
            observations = dict(zip(OBSERVATIONS, own.tolist(), strict=True))
            sentences = self.composer.compose(named(stated), row)
            yield Prediction(
                " ".join(sentences),
                observations,
                findings={name: observations[name] for name in named(stated)},
                sentences=[(sentence, sentence not in _OUR_OWN) for sentence in sentences],
            )

    def save(self, folder: Path) -> Description:
        save_weights(self, folder / WEIGHTS_FILE)
        WORDING.write(self.wording, folder / WORDING_FILE)
        CURVE.write(self.curve, folder / CURVE_FILE)
        own = self.description.model_dump(mode="json", exclude={"settings": WEIGHT_FILES})
        return {"grounded": own}

    @classmethod
    def load(cls, folder: Path, description: Description) -> Self:
        own = GroundedDescription(**description["grounded"])
        model = cls(own, WORDING.read(folder / WORDING_FILE))
        load_weights(model, folder / WEIGHTS_FILE, _RENAMED_SINCE_1)
        return model.eval()

    def kernel(self, images: Sequence[Tensor]) -> Tensor:
        """The cosine with each training study, [batch, studies]."""
        return self.kernel_of(self.direction(flatten(images)))

    def kernel_of(self, directions: Tensor) -> Tensor:
        blocks = self.memory.split(_ROWS_AT_ONCE)
        return torch.cat([directions @ block.float().T for block in blocks], dim=1)

    def probabilities(self, kernel: Tensor) -> Tensor:
        """Of the 14 observations."""
        return (kernel @ self.probes + self.intercepts).sigmoid()

    def decide(self, probabilities: Tensor, strictness: float | None = None) -> Tensor:
        """Which of FINDINGS to state."""
        strictness = self.strictness if strictness is None else strictness
        return (probabilities > strictness * self.thresholds)[:, 1:]

    def weigh_references(self, kernel: Tensor) -> Tensor:
        """Each row sums to 1. Being a regression's weights, some are negative."""
        return summing_to_one(kernel @ self.reference_weights)


def named(stated: Tensor) -> list[str]:
    return [name for name, is_stated in zip(FINDINGS, stated.tolist(), strict=True) if is_stated]


def summing_to_one(weights: Tensor) -> Tensor:
    return weights + (1 - weights.sum(dim=1, keepdim=True)) / weights.shape[1]
