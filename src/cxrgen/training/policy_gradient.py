"""Training of a generator by REINFORCE (Hou et al., Eq. 15 to 17), with any reward."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor, nn

from cxrgen.models.interfaces import Rollout
from cxrgen.models.products import shared_products
from cxrgen.models.system import Generator, System
from cxrgen.text.vocabulary import Report
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.loop import Measures, Objective, Resumable, fit
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import ReinforcementSchedule, RewardSettings
from cxrgen.training.studies import Batch, ReportedStudies
from cxrgen.training.validation import report_measures, write_reports


@dataclass(frozen=True)
class RewardSetup:
    """All that a reward may know when it is built, beside the system that it will train."""

    entry: RewardSettings
    schedule: ReinforcementSchedule
    discriminators: Path | None  # For a reward that needs them.
    mismatched_negatives: bool
    device: torch.device


class Reward(Resumable, ABC):
    """Built from a System, a RewardSetup and the training reports."""

    @abstractmethod
    def advantages(
        self, batch: Batch, sampled: Rollout, greedy: list[Report]
    ) -> tuple[Tensor, Measures]:
        """An advantage for each of the sampled decisions, and measures for the history."""

    def validate(self, generator: Generator, studies: ReportedStudies) -> Measures:
        """Measures of the reward itself on the validation split, for the history."""
        return {}


def policy_gradient_loss(rollout: Rollout, advantages: Tensor) -> Tensor:
    """A loss whose gradient is Eq. 17, averaged over the batch."""
    weighted = advantages.detach() * rollout.decisions.log_probability
    return -weighted.sum() / len(rollout.reports)


def eval_with_gradients(module: nn.Module) -> None:
    """As `module.eval()`, but cuDNN refuses an RNN's backward pass in that mode.

    So nn.LSTM and nn.GRU stay in training mode, and lose their dropout for good.
    """
    for layer in module.eval().modules():
        if isinstance(layer, nn.RNNBase):
            layer.training, layer.dropout = True, 0.0


class PolicyGradientObjective(Objective):
    name, monitor, higher_is_better = "Reinforcement", "cider", True
    stateful = ("reward",)

    def __init__(
        self, system: System, reward: Reward, train: ReportedStudies, val: ReportedStudies
    ) -> None:
        self.module = self.generator = system.generator
        self.trains_backbone = not system.architecture.generator.backbone.frozen
        self.reward = reward
        self.train, self.val, self.train_size = train, val, len(train)

    def start_epoch(self) -> None:
        # The policy should be the one that is deployed, so it has no dropout.
        eval_with_gradients(self.generator)
        # A backbone that learns soon moves away from fixed statistics, which ruins the generator.
        for layer in self.generator.modules():
            if self.trains_backbone and isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
                layer.train()

    def prefetch(self, rows: list[int]) -> None:
        self.train.prefetch(rows)

    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        batch = self.train.batch(rows)
        with shared_products():
            encoding = self.generator.encode(batch.images, batch.concepts, batch.indications)
            sampled = self.generator.decoder.decode(encoding, sample=True)
            with torch.no_grad():
                greedy = self.generator.decoder.decode(encoding, sample=False).reports
        advantages, measures = self.reward.advantages(batch, sampled, greedy)
        return policy_gradient_loss(sampled, advantages), measures

    def validate(self) -> Measures:
        of_reward = self.reward.validate(self.generator, self.val)
        return report_measures(write_reports(self.generator, self.val), self.val.texts) | of_reward


def reinforce(
    system: System,
    splits: tuple[PackedStudies, PackedStudies],
    concepts: Path | None,
    setup: RewardSetup,
    seed: int,
    checkpoints: Checkpoints | None = None,
) -> pd.DataFrame:
    """Train the system's generator in place, and return the history. `splits`: train, val."""
    torch.manual_seed(seed)
    generator = system.generator.to(setup.device)
    train, val = (ReportedStudies(split, generator, setup.device, concepts) for split in splits)
    reward = setup.entry.part("reward").load()(system, setup, train.texts)
    return fit(PolicyGradientObjective(system, reward, train, val), setup.schedule, checkpoints)
