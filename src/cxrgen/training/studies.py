"""A split of a cohort, served in batches of tensors."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cxrgen.cohorts.schemas import CONCEPTS
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.system import Generator
from cxrgen.text.vocabulary import Report
from cxrgen.training.packed import PackedStudies, indications_of


class StudyTensors:
    def __init__(
        self, studies: PackedStudies, device: torch.device, concepts: Path | None = None
    ) -> None:
        self.table, self.device, self._studies = studies.table, device, studies
        self._reader = ThreadPoolExecutor(1)
        self._ahead: dict[tuple[int, ...], Future[NDArray[Any]]] = {}
        self._indications = indications_of(self.table)
        self.concepts = torch.empty(len(self), 0, device=device)
        if concepts:
            probabilities = CONCEPTS.read(concepts).set_index("study_id")["probabilities"]
            self.concepts = self._tensor(probabilities[self.table["study_id"]].tolist())

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def observations(self) -> Tensor:
        """True labels, [studies, 14]. NaN where a collection does not give one."""
        return self._tensor(self.table[list(OBSERVATIONS)].to_numpy(np.float32))

    def concept_labels(self, mesh_terms: Sequence[str]) -> Tensor:
        """True labels, [studies, concepts]."""
        mesh = [[term in terms for term in mesh_terms] for terms in map(set, self.table["mesh"])]
        known = np.where(self._studies.has_report[:, None], mesh, np.nan)
        return torch.cat([self.observations, self._tensor(known)], dim=1)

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

    def indications(self, rows: list[int]) -> list[str]:
        return [self._indications[row] for row in rows]

    def in_order(self) -> Iterator[list[int]]:
        """Batches of rows, for inference."""
        return self._studies.batches()

    def _read(self, rows: list[int]) -> NDArray[Any]:
        return self._studies.images(rows)[0]

    def _tensor(self, values: object) -> Tensor:
        return torch.tensor(np.asarray(values), dtype=torch.float32, device=self.device)


@dataclass(frozen=True)
class Batch:
    images: Tensor  # Films, or cached features.
    concepts: Tensor  # The MLC's probabilities.
    labels: Tensor  # The true concepts.
    reports: list[Report]
    texts: list[str]  # The same reports as written, for rewards: whole, and with no <unk>.
    indications: Sequence[str] = ()

    @property
    def observations(self) -> Tensor:
        return self.labels[:, : len(OBSERVATIONS)]


class ReportedStudies(StudyTensors):
    """Studies with their reports, for a generator. `concepts` is for one with an MLC branch."""

    def __init__(
        self,
        studies: PackedStudies,
        generator: Generator,
        device: torch.device,
        concepts: Path | None,
    ) -> None:
        super().__init__(studies, device, concepts)
        self.labels = self.concept_labels(generator.mesh_terms)
        self.texts: list[str] = list(self.table["findings"])
        self.reports = [generator.vocabulary.encode(text) for text in self.texts]

    def batch(self, rows: list[int]) -> Batch:
        reports, texts = [self.reports[row] for row in rows], [self.texts[row] for row in rows]
        tensors = self.images(rows), self.concepts[rows], self.labels[rows]
        return Batch(*tensors, reports, texts, self.indications(rows))
