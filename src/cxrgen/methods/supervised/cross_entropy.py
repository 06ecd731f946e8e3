"""Training of a generator by cross-entropy (Hou et al., Eq. 7)."""

import pandas as pd
import torch
from torch import Tensor

from cxrgen.methods.interface import Inputs
from cxrgen.models.backbones import FrozenBackbone
from cxrgen.models.system import Generator, System
from cxrgen.text.embeddings import read_embeddings
from cxrgen.training.device import choose_device
from cxrgen.training.generation import ReportValidation
from cxrgen.training.loop import Measures, Objective, fit
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import GeneratorSchedule
from cxrgen.training.studies import Batch, ReportedStudies
from cxrgen.training.weights import load_weights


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
    system: System,
    train: PackedStudies,
    val: PackedStudies,
    schedule: GeneratorSchedule,
    inputs: Inputs,
) -> pd.DataFrame:
    """Train a new system in place from its starting weights, and return the history."""
    _initialise(system, inputs)
    device, concepts = choose_device(inputs.device), inputs.file("concepts")
    splits = [ReportedStudies(split, system.generator, device, concepts) for split in (train, val)]
    objective = SupervisedObjective(system.generator.to(device), splits[0], splits[1], schedule)
    return fit(objective, schedule, inputs.checkpoints)


def _initialise(system: System, inputs: Inputs) -> None:
    if system.mlc:
        load_weights(system.mlc, inputs["mlc"])
    if isinstance(system.mlc_backbone, FrozenBackbone):
        load_weights(system.mlc_backbone.network, inputs["mlc_backbone"])
    if isinstance(system.generator_backbone, FrozenBackbone):
        backbone = system.generator_backbone.network
    else:
        backbone = system.generator.encoder.trained_backbone()
    load_weights(backbone, inputs["backbones"])
    vectors = torch.from_numpy(read_embeddings(inputs["embeddings"]))
    system.generator.decoder.word_embedding().load_state_dict({"weight": vectors})
