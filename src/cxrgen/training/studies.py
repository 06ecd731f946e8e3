"""A split of a cohort, served in batches."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cxrgen.artifacts.arrays import map_array
from cxrgen.cohorts.schemas import CONCEPTS, SAMPLES
from cxrgen.job import optional_path
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.systems.system import Generator
from cxrgen.text.vocabulary import Report

INFERENCE_BATCH_SIZE = 32


class Studies:
    """Only the rows of one split are kept, so that a stage cannot look at another."""

    def __init__(
        self,
        samples: Path,
        split: str,
        images: Path,
        device: torch.device,
        concepts: Path | None = None,
    ) -> None:
        table = SAMPLES.read(samples)
        self.table = table[table["split"] == split].reset_index(drop=True)
        self.device = device
        self._images = map_array(images)
        self._image_rows = self.table["image_row"].to_numpy()
        self._reader = ThreadPoolExecutor(1)
        self._ahead: dict[tuple[int, ...], Future[NDArray[Any]]] = {}
        self.concepts = torch.empty(len(self), 0, device=device)
        if concepts:
            probabilities = CONCEPTS.read(concepts).set_index("study_id")["probabilities"]
            self.concepts = self._tensor(probabilities[self.table["study_id"]].tolist())

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def observations(self) -> Tensor:
        """True labels, [studies, 14]."""
        return self._tensor(self.table[list(OBSERVATIONS)].to_numpy())

    def concept_labels(self, mesh_terms: Sequence[str]) -> Tensor:
        """True labels, [studies, concepts]."""
        mesh = [[term in terms for term in mesh_terms] for terms in map(set, self.table["mesh"])]
        return torch.cat([self.observations, self._tensor(mesh)], dim=1)

    def prefetch(self, rows: list[int]) -> None:
        """Start reading these rows' images, so that a GPU does not wait for the disk."""
        if self.device.type == "cuda":
            self._ahead[tuple(rows)] = self._reader.submit(self._read, rows)

    def images(self, rows: list[int]) -> Tensor:
        ahead = self._ahead.pop(tuple(rows), None)
        images = torch.from_numpy(ahead.result() if ahead else self._read(rows))
        if self.device.type == "cuda":
            return images.pin_memory().to(self.device, non_blocking=True)
        return images

    def in_order(self) -> Iterator[list[int]]:
        """Batches of rows, for inference."""
        return (rows.tolist() for rows in torch.arange(len(self)).split(INFERENCE_BATCH_SIZE))

    def _read(self, rows: list[int]) -> NDArray[Any]:
        images: NDArray[Any] = self._images[self._image_rows[rows]]
        return images

    def _tensor(self, values: object) -> Tensor:
        return torch.tensor(np.asarray(values), dtype=torch.float32, device=self.device)


@dataclass(frozen=True)
class Batch:
    images: Tensor  # Films, or cached features.
    concepts: Tensor  # The MLC's probabilities.
    labels: Tensor  # The true concepts.
    reports: list[Report]
    texts: list[str]  # The same reports as written, for rewards: whole, and with no <unk>.

    @property
    def observations(self) -> Tensor:
        return self.labels[:, : len(OBSERVATIONS)]


@dataclass(frozen=True)
class GeneratorInputs:
    """The files that a generator reads."""

    samples: Path
    images: Path
    concepts: Path | None  # For a system with an MLC branch.

    @classmethod
    def of(cls, files: Any) -> Self:
        """From a rule's inputs, which have the same names."""
        return cls(Path(files.samples), Path(files.images), optional_path(files.concepts))


class ReportedStudies(Studies):
    """Studies with what a generator needs beside the images."""

    def __init__(
        self, inputs: GeneratorInputs, split: str, generator: Generator, device: torch.device
    ) -> None:
        super().__init__(inputs.samples, split, inputs.images, device, inputs.concepts)
        self.labels = self.concept_labels(generator.mesh_terms)
        self.texts: list[str] = list(self.table["findings"])
        self.reports = [generator.vocabulary.encode(text) for text in self.texts]

    def batch(self, rows: list[int]) -> Batch:
        reports, texts = [self.reports[row] for row in rows], [self.texts[row] for row in rows]
        return Batch(self.images(rows), self.concepts[rows], self.labels[rows], reports, texts)
