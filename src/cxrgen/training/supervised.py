"""Training of a generator by cross-entropy (Hou et al., Eq. 7)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor

from cxrgen.models.backbones import FrozenBackbone
from cxrgen.systems.system import Architecture, Generator, System
from cxrgen.systems.weights import load_weights
from cxrgen.text.embeddings import read_embeddings
from cxrgen.text.vocabulary import Vocabulary
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.generation import ReportValidation
from cxrgen.training.loop import Measures, Objective, fit
from cxrgen.training.settings import GeneratorSchedule
from cxrgen.training.studies import Batch, GeneratorInputs, ReportedStudies


@dataclass(frozen=True)
class StartingWeights:
    mlc: Path | None
    mlc_backbone: Path | None
    generator_backbone: Path
    embeddings: Path


class SupervisedObjective(Objective):
    name, monitor, higher_is_better = "Generator", "cider", True

    def __init__(
        self,
        generator: Generator,
        train: ReportedStudies,
        val: ReportedStudies,
        schedule: GeneratorSchedule,
    ) -> None:
        self.module = self.generator = generator
        self.train, self.val, self.train_size = train, val, len(train)
        self.weights = {str(name): weight for name, weight in schedule.loss_weights.items()}
        self.validation = ReportValidation(val)

    def prefetch(self, rows: list[int]) -> None:
        self.train.prefetch(rows)

    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        return self._loss(self.train.batch(rows))

    def validate(self) -> Measures:
        total = sum(
            self._loss(self.val.batch(rows))[0].item() * len(rows) for rows in self.val.in_order()
        )
        return {"loss": total / len(self.val), **self.validation.measure(self.generator)}

    def _loss(self, batch: Batch) -> tuple[Tensor, Measures]:
        encoding = self.generator.encoder(batch.images, batch.concepts)
        terms = self.generator.decoder.losses(encoding, batch.reports)
        terms |= self.generator.encoder.losses(encoding, batch.labels)
        total = torch.stack([self.weights.get(name, 1) * term for name, term in terms.items()])
        return total.sum(), {f"{name}_loss": term.item() for name, term in terms.items()}


def train_generator(
    architecture: Architecture,
    vocabulary: Vocabulary,
    templates: Sequence[Sequence[str]],
    start: StartingWeights,
    inputs: GeneratorInputs,
    schedule: GeneratorSchedule,
    seed: int,
    device: torch.device,
    checkpoints: Checkpoints | None = None,
) -> tuple[System, pd.DataFrame]:
    torch.manual_seed(seed)
    system = System(architecture, vocabulary, templates)
    _initialise(system, start)
    train, val = (
        ReportedStudies(inputs, split, system.generator, device) for split in ("train", "val")
    )
    objective = SupervisedObjective(system.generator.to(device), train, val, schedule)
    return system, fit(objective, schedule, checkpoints)


def _initialise(system: System, start: StartingWeights) -> None:
    if system.mlc and start.mlc:
        load_weights(system.mlc, start.mlc)
    if isinstance(system.mlc_backbone, FrozenBackbone) and start.mlc_backbone:
        load_weights(system.mlc_backbone.get_submodule("network"), start.mlc_backbone)
    if system.architecture.generator.backbone.frozen:
        backbone = system.generator_backbone.get_submodule("network")
    else:
        backbone = system.generator.encoder.trained_backbone()
    load_weights(backbone, start.generator_backbone)
    vectors = torch.from_numpy(read_embeddings(start.embeddings))
    system.generator.decoder.word_embedding().load_state_dict({"weight": vectors})
