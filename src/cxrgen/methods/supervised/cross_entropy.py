"""Training of a generator by cross-entropy (Hou et al., Eq. 7)."""

from dataclasses import replace
from typing import Any

import pandas as pd
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from cxrgen.methods.interface import Inputs
from cxrgen.models.backbones import FrozenBackbone
from cxrgen.models.products import shared_products
from cxrgen.models.system import Generator, System
from cxrgen.runtime.device import choose_device
from cxrgen.text.vocabulary import read_embeddings
from cxrgen.training.augmentation import augment
from cxrgen.training.loop import Measures, Objective, fit, make_optimizer
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import GeneratorSchedule, Schedule
from cxrgen.training.studies import Batch, ReportedStudies
from cxrgen.training.validation import report_measures, write_reports
from cxrgen.training.weights import WEIGHTS_FILE, load_weights


class SupervisedObjective(Objective):
    name, monitor, higher_is_better = "Generator", "cider", True

    def __init__(
        self,
        generator: Generator,
        train: ReportedStudies,
        val: ReportedStudies,
        schedule: GeneratorSchedule,
        backbone: nn.Module | None = None,
    ) -> None:
        """`backbone` is the part of the generator that learns at `backbone_learning_rate`."""
        self.schedule, self.backbone = schedule, backbone
        self.module = self.generator = generator
        self.train, self.val, self.train_size = train, val, len(train)

    def make_optimizer(self, schedule: Schedule) -> torch.optim.Optimizer:
        optimizer = make_optimizer(self.module, schedule, self.backbone)
        optimizer.register_step_pre_hook(lambda *_: self._clip())
        return optimizer

    def before_step(self, optimizer: torch.optim.Optimizer, epochs: float) -> None:
        schedule = self.schedule
        rates = (schedule.learning_rate, schedule.backbone_learning_rate or schedule.learning_rate)
        for group, rate in zip(optimizer.param_groups, rates, strict=False):
            group["lr"] = rate * schedule.rate_factor(epochs)

    def prefetch(self, rows: list[int]) -> None:
        self.train.prefetch(rows)

    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        batch = self.train.batch(rows)
        if batch.images.dtype == torch.uint8:  # Cached features cannot be augmented.
            batch = replace(batch, images=augment(batch.images, self.schedule.augmentation))
        return self._loss(batch)

    def validate_start(self) -> Measures:
        """Untrained, it would write every report to the longest length, which can take minutes."""
        return {"loss": self._val_loss()}

    def validate(self) -> Measures:
        loss, reports = self._val_loss(), write_reports(self.generator, self.val)
        return {"loss": loss, **report_measures(reports, self.val.texts)}

    def _val_loss(self) -> float:
        total = sum(
            self._loss(self.val.batch(rows))[0].item() * len(rows) for rows in self.val.in_order()
        )
        return total / len(self.val)

    def _clip(self) -> None:
        if self.schedule.clip_value:
            nn.utils.clip_grad_value_(self.module.parameters(), self.schedule.clip_value)
        if self.schedule.clip_norm:
            nn.utils.clip_grad_norm_(self.module.parameters(), self.schedule.clip_norm)

    @shared_products()
    def _loss(self, batch: Batch) -> tuple[Tensor, Measures]:
        encoding = self.generator.encode(batch.images, batch.concepts, batch.indications)
        terms = self.generator.decoder.losses(encoding, batch.reports)
        terms |= self.generator.encoder.losses(encoding, batch.labels)
        weights = self.schedule.loss_weights
        total = torch.stack([weights.get(name, 1) * term for name, term in terms.items()])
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
    generator, backbone = system.generator.to(device), None
    if schedule.backbone_learning_rate and not system.architecture.generator.backbone.frozen:
        backbone = generator.encoder.trained_backbone()
    objective = SupervisedObjective(generator, splits[0], splits[1], schedule, backbone)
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
    if folder := inputs.file("language_model"):
        generator: Any = system.generator
        weights = load_file(folder / WEIGHTS_FILE)
        generator.decoder.words.start_from(weights, generator.vocabulary.piece_ids())
    if embeddings := inputs.file("embeddings"):
        vectors = torch.from_numpy(read_embeddings(embeddings))
        system.generator.decoder.word_embedding().load_state_dict({"weight": vectors})
