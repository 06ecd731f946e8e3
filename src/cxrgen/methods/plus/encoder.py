"""Hou's two branches as regressions on frozen features: one for concepts, and one for wording."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import randomized_svd
from torch import Tensor
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.plus.settings import SupervisedPlusSettings
from cxrgen.methods.probes.directions import FilmReader, flatten, images_of
from cxrgen.methods.probes.probes import drawn_rows, fit_probes, labels_of, regress
from cxrgen.training.packed import INFERENCE_BATCH_SIZE, PackedStudies


class Encoded(NamedTuple):
    log_odds: Tensor  # Calibrated, [studies, 14].
    visual: Tensor  # How a report on such a film is likely to be worded.

    def take(self, rows: Tensor | list[int]) -> "Encoded":
        return Encoded(self.log_odds[rows], self.visual[rows])


class RidgeEncoder(FilmReader):
    weights: Tensor
    intercepts: Tensor

    def __init__(self, settings: SupervisedPlusSettings, parts: list[int]) -> None:
        super().__init__(settings.probes, settings.image_size, parts)
        self.settings = settings
        outputs = len(OBSERVATIONS) + settings.visual_size
        self.register_buffer("weights", torch.zeros(sum(parts), outputs))
        self.register_buffer("intercepts", torch.zeros(outputs))

    def encode(self, images: Sequence[Tensor]) -> Encoded:
        values = self.direction(flatten(images)) @ self.weights + self.intercepts
        return Encoded(*values.tensor_split([len(OBSERVATIONS)], dim=1))

    def encode_all(self, studies: PackedStudies) -> Encoded:
        batches = [self.encode(images_of(studies, rows)) for rows in studies.batches()]
        return Encoded(*map(torch.cat, zip(*batches, strict=True)))

    def fit(self, train: PackedStudies, seed: int) -> Encoded:
        """Each training study is encoded as if left out, and so no better than a new one."""
        probes, everyone = self.settings.probes, train.with_labels_only()
        rows = drawn_rows(everyone, probes, seed)
        reported = [row for row in rows if row < len(train)]
        features = flatten(images_of(everyone, rows))
        self.standardise_by(features.split(INFERENCE_BATCH_SIZE))
        directions = torch.cat(list(map(self.direction, features.split(INFERENCE_BATCH_SIZE))))
        kernel = directions @ directions.T
        concepts = fit_probes(kernel, labels_of(everyone)[rows], probes)
        targets = torch.full((len(rows), self.settings.visual_size), torch.nan)
        texts = list(train.table["findings"][reported])
        targets[: len(reported)] = _latent_wording(texts, self.settings.visual_size)
        wording = regress(kernel, targets, probes.wording_ridge)
        scale = 1 / wording.held_out[: len(reported)].std().clamp(min=1e-6)
        coefficients = torch.cat([concepts.coefficients, wording.coefficients * scale], dim=1)
        self.weights = directions.T @ coefficients
        self.intercepts = torch.cat([concepts.intercepts, wording.intercepts])
        encoded = self.encode_all(train)
        encoded.log_odds[reported] = concepts.held_out[: len(reported)]
        encoded.visual[reported] = wording.held_out[: len(reported)] * scale
        return encoded


def _latent_wording(reports: Sequence[str], size: int) -> Tensor:
    """Latent semantic analysis of words and their pairs, [reports, size]."""
    counts = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\S+").fit_transform(reports)
    vectors, strengths, _ = randomized_svd(counts, min(size, *counts.shape), random_state=0)
    latent = torch.tensor(vectors * strengths, dtype=torch.float32)
    return functional.pad(latent, (0, size - latent.shape[1]))
