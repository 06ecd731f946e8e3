"""The one training loop: epochs, early stopping, resuming and the history. Objectives plug in."""

import copy
import logging
import math
import random
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from tqdm import tqdm

from cxrgen.errors import CxrgenError
from cxrgen.models.products import shared_products
from cxrgen.training.checkpoints import Checkpoints, State
from cxrgen.training.history import history_table
from cxrgen.training.settings import Schedule

logger = logging.getLogger(__name__)

Measures = dict[str, float]
_REMEDY = "Lower this stage's learning_rate."


class Resumable:
    """Something that learns or counts during training, and so has state for a checkpoint."""

    # The attributes that hold that state. Each has `state_dict` and `load_state_dict` too.
    stateful: tuple[str, ...] = ()

    def state_dict(self) -> State:
        """The state, as tensors and plain values."""
        return {name: getattr(self, name).state_dict() for name in self.stateful}

    def load_state_dict(self, state: State) -> None:
        for name in self.stateful:
            getattr(self, name).load_state_dict(state[name])


class Objective(Resumable, ABC):
    name: str
    module: nn.Module  # What is optimised, and restored to its best epoch.
    train_size: int
    monitor: str  # The measure of `validate` that early stopping watches.
    higher_is_better: bool

    def start_epoch(self) -> None:
        """Set the module's mode. Called again when an epoch is resumed."""
        self.module.train()

    def make_optimizer(self, schedule: Schedule) -> torch.optim.Optimizer:
        return make_optimizer(self.module, schedule)

    def before_step(self, optimizer: torch.optim.Optimizer, epochs: float) -> None:
        """Set the rates of a step that is halfway done after so many epochs of training."""

    def prefetch(self, rows: list[int]) -> None:
        """Start loading these training rows, which follow those of the next `loss`."""

    @abstractmethod
    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        """The loss on these training rows, and further measures for the history."""

    @abstractmethod
    def validate(self) -> Measures:
        """Measures on the validation split. Called in evaluation mode, without gradients."""

    def validate_start(self) -> Measures:
        """Those of epoch 0, before any training."""
        return self.validate()


@dataclass
class _TrainingState:
    """How far training has come, in the plain values that a checkpoint can hold."""

    epochs: list[Measures] = field(default_factory=list)  # The finished ones, from epoch 0.
    best_epoch: int = 0
    best_score: float = 0.0
    best_weights: State = field(default_factory=dict)
    # The rest is about the epoch that is under way.
    batches: list[list[int]] = field(default_factory=list)
    steps: list[Measures] = field(default_factory=list)
    seconds: float = 0.0


def fit(
    objective: Objective, schedule: Schedule, checkpoints: Checkpoints | None = None
) -> pd.DataFrame:
    """Train, leave the module at its best epoch, and return the history.

    Epoch 0 records the starting point but is never kept, so a stage always shows its own effect.
    Nor is one before `min_epochs`, unless it is the last.
    """
    progress = _Training(objective, schedule, checkpoints).run()
    best, epochs = progress.best_epoch, progress.epochs
    logger.info("%s: keeping epoch %d of %d", objective.name, best, len(epochs) - 1)
    objective.module.load_state_dict(progress.best_weights)
    objective.module.eval()
    return history_table(epochs, best)


class _Training:
    def __init__(
        self, objective: Objective, schedule: Schedule, checkpoints: Checkpoints | None
    ) -> None:
        self.objective, self.schedule, self.checkpoints = objective, schedule, checkpoints
        self.optimizer = objective.make_optimizer(schedule)
        self.device = next(objective.module.parameters()).device
        self.progress = self._resume() or _TrainingState([_validate(objective, is_start=True)])

    def run(self) -> _TrainingState:
        progress, schedule = self.progress, self.schedule
        while (epoch := len(progress.epochs)) <= schedule.max_epochs:
            if epoch - 1 - progress.best_epoch >= schedule.patience:
                break
            self._started = time.perf_counter() - progress.seconds
            measures = self._train_epoch(epoch) | _validate(self.objective)
            self._end_epoch(epoch, measures | {"seconds": time.perf_counter() - self._started})
            self._save_if_due(epoch_ended=True)
        return progress

    def _train_epoch(self, epoch: int) -> Measures:
        objective, progress, steps = self.objective, self.progress, self.progress.steps
        objective.start_epoch()
        if not progress.batches:
            progress.batches = shuffled_batches(objective.train_size, self.schedule.batch_size)
        batches, title = progress.batches, f"{objective.name} epoch {epoch}"
        remaining = batches[len(steps) :]
        for rows in tqdm(remaining, title, len(batches), False, unit="batch", initial=len(steps)):
            if len(steps) + 1 < len(batches):
                objective.prefetch(batches[len(steps) + 1])
            loss, measures = objective.loss(rows)
            objective.before_step(self.optimizer, epoch - 1 + (len(steps) + 0.5) / len(batches))
            optimizer_step(self.optimizer, loss, objective.name)
            steps.append(_plain({"loss": loss.item(), **measures}))
            progress.seconds = time.perf_counter() - self._started
            if len(steps) < len(batches):
                self._save_if_due(epoch_ended=False)
        self._check_weights()
        sizes = [len(rows) for rows in batches]
        return {f"train_{name}": fmean([step[name] for step in steps], sizes) for name in steps[0]}

    def _end_epoch(self, epoch: int, measures: Measures) -> None:
        objective, progress = self.objective, self.progress
        if not math.isfinite(loss := measures.get("val_loss", 0)):
            raise CxrgenError(f"{objective.name}: the validation loss is {loss}. {_REMEDY}")
        progress.epochs.append(measures)
        progress.batches, progress.steps, progress.seconds = [], [], 0.0
        log_epoch(objective.name, epoch, measures)

        score = measures[f"val_{objective.monitor}"] * (1 if objective.higher_is_better else -1)
        best = progress.best_score
        if epoch <= self.schedule.min_epochs or score > best or math.isnan(best):
            progress.best_epoch, progress.best_score = epoch, score
            progress.best_weights = copy.deepcopy(objective.module.state_dict())

    def _check_weights(self) -> None:
        """A finite loss can have a gradient that is not, and no later loss may come to show it."""
        weights = self.objective.module.parameters()
        if not torch.stack([weight.isfinite().all() for weight in weights]).all():
            raise CxrgenError(f"{self.objective.name}: a weight is not finite. {_REMEDY}")

    def _save_if_due(self, epoch_ended: bool) -> None:
        if self.checkpoints and self.checkpoints.due(epoch_ended):
            self.checkpoints.save(
                {
                    "progress": vars(self.progress),
                    "module": self.objective.module.state_dict(),
                    "optimizer": self.optimizer.state_dict(),
                    "objective": self.objective.state_dict(),
                    "random": _random_state(self.device),
                }
            )

    def _resume(self) -> _TrainingState | None:
        state = self.checkpoints.load() if self.checkpoints else None
        if state is None:
            return None
        self.objective.module.load_state_dict(state["module"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.objective.load_state_dict(state["objective"])
        _restore_random_state(state["random"], self.device)
        progress = _TrainingState(**state["progress"])
        place = (len(progress.epochs) - 1, len(progress.steps))
        logger.info("%s: resuming after %d epochs and %d batches", self.objective.name, *place)
        return progress


def log_epoch(stage: str, epoch: int, measures: Measures) -> None:
    summary = ", ".join(f"{name} {value:.4g}" for name, value in measures.items())
    logger.info("%s epoch %d: %s", stage, epoch, summary)


def make_optimizer(
    module: nn.Module, schedule: Schedule, apart: nn.Module | None = None
) -> torch.optim.Optimizer:
    """The weights of `apart`, a part of the module, are a second group."""
    rate, decay = schedule.learning_rate, schedule.weight_decay
    weights, second = list(module.parameters()), list(apart.parameters()) if apart else []
    in_second = set(second)
    first = [weight for weight in weights if weight not in in_second]
    groups = [{"params": group} for group in (first, second) if group]
    if schedule.optimizer == "adam":
        return torch.optim.AdamW(groups, rate, weight_decay=decay, fused=True)
    if schedule.optimizer != "sgd":
        return torch.optim.Adam(groups, rate, weight_decay=decay, amsgrad=True, fused=True)
    sgd = torch.optim.SGD(groups, rate, schedule.momentum, weight_decay=decay, fused=True)
    # Fused SGD makes these at its first step only, when some weights may have had no gradient.
    for weight in weights:
        sgd.state[weight]["momentum_buffer"] = torch.zeros_like(weight)
    return sgd


def optimizer_step(optimizer: torch.optim.Optimizer, loss: Tensor, name: str) -> None:
    if not loss.isfinite():
        raise CxrgenError(f"{name}: the loss is {loss.item()}. {_REMEDY}")
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def shuffled_batches(size: int, batch_size: int) -> list[list[int]]:
    batches = [rows.tolist() for rows in torch.randperm(size).split(batch_size)]
    if len(batches) > 1 and len(batches[-1]) == 1:  # Batch norm cannot train on one study.
        single = batches.pop()
        batches[-1] += single
    return batches


def _plain(measures: Measures) -> Measures:
    """A checkpoint cannot hold NumPy's numbers."""
    return {name: float(value) for name, value in measures.items()}


@torch.no_grad()
@shared_products()
def _validate(objective: Objective, is_start: bool = False) -> Measures:
    objective.module.eval()
    measures = objective.validate_start() if is_start else objective.validate()
    return _plain({f"val_{name}": value for name, value in measures.items()})


def _random_state(device: torch.device) -> State:
    """The state of every random generator. Plug-ins may draw from Python's and NumPy's."""
    kind, words, *rest = np.random.get_state()
    state = {
        "torch": torch.get_rng_state(),
        "python": random.getstate(),
        "numpy": (kind, np.asarray(words).tolist(), *rest),
    }
    return state | ({"cuda": torch.cuda.get_rng_state(device)} if device.type == "cuda" else {})


def _restore_random_state(state: State, device: torch.device) -> None:
    torch.set_rng_state(state["torch"])
    random.setstate(state["python"])
    np.random.set_state(state["numpy"])
    if device.type == "cuda" and "cuda" in state:
        torch.cuda.set_rng_state(state["cuda"], device)
