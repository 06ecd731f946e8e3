"""The one training loop: epochs, early stopping and the history. Objectives plug into it."""

import copy
import logging
import math
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from statistics import fmean

import pandas as pd
import torch
from torch import Tensor, nn
from tqdm import tqdm

from cxrgen.errors import CxrgenError
from cxrgen.models.cuda_graphs import cuda_graphs
from cxrgen.training.settings import Schedule

logger = logging.getLogger(__name__)

Measures = dict[str, float]


class Objective(ABC):
    name: str
    module: nn.Module  # What is optimised, and restored to its best epoch.
    train_size: int
    monitor: str  # The measure of `validate` that early stopping watches.
    higher_is_better: bool

    def start_epoch(self) -> None:
        self.module.train()

    def prefetch(self, rows: list[int]) -> None:  # noqa: B027
        """These training rows come after those of the next `loss`."""

    @abstractmethod
    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        """The loss on these training rows, and further measures for the history."""

    @abstractmethod
    def validate(self) -> Measures:
        """Measures on the validation split. Called in evaluation mode, without gradients."""


def fit(objective: Objective, schedule: Schedule) -> pd.DataFrame:
    """Train, leave the module at its best epoch, and return the history.

    Epoch 0 records the starting point but is never kept, so a stage always shows its own effect.
    Nor is one before `min_epochs`, unless it is the last.
    """
    with cuda_graphs(objective.module):
        return _fit(objective, schedule)


def _fit(objective: Objective, schedule: Schedule) -> pd.DataFrame:
    optimizer = make_optimizer(objective.module, schedule)
    epochs = [_validate(objective)]
    best_epoch, best_score, best_weights = 0, 0.0, {}
    for epoch in range(1, schedule.max_epochs + 1):
        started = time.perf_counter()
        measures = _train_epoch(objective, optimizer, schedule.batch_size, epoch)
        measures |= _validate(objective)
        epochs.append(measures | {"seconds": time.perf_counter() - started})
        summary = ", ".join(f"{name} {value:.4g}" for name, value in epochs[-1].items())
        logger.info("%s epoch %d: %s", objective.name, epoch, summary)

        score = measures[f"val_{objective.monitor}"] * (1 if objective.higher_is_better else -1)
        if epoch <= schedule.min_epochs or score > best_score or math.isnan(best_score):
            best_epoch, best_score = epoch, score
            best_weights = copy.deepcopy(objective.module.state_dict())
        if epoch - best_epoch >= schedule.patience:
            break

    logger.info("%s: keeping epoch %d of %d", objective.name, best_epoch, len(epochs) - 1)
    objective.module.load_state_dict(best_weights)
    objective.module.eval()
    return pd.DataFrame(
        {"epoch": epoch, "metric": metric, "value": value, "kept": epoch == best_epoch}
        for epoch, measures in enumerate(epochs)
        for metric, value in measures.items()
    )


def make_optimizer(module: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    rate, decay = schedule.learning_rate, schedule.weight_decay
    weights = list(module.parameters())
    if schedule.optimizer == "adam":
        return torch.optim.AdamW(weights, rate, weight_decay=decay, fused=True)
    sgd = torch.optim.SGD(weights, rate, schedule.momentum, weight_decay=decay, fused=True)
    # Fused SGD makes these at its first step only, when some weights may have had no gradient.
    for weight in weights:
        sgd.state[weight]["momentum_buffer"] = torch.zeros_like(weight)
    return sgd


def descend(optimizer: torch.optim.Optimizer, loss: Tensor, name: str) -> None:
    if not loss.isfinite():
        raise CxrgenError(f"{name}: the loss is {loss.item()}. Lower this stage's learning_rate.")
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def shuffled_batches(size: int, batch_size: int) -> list[list[int]]:
    batches = [rows.tolist() for rows in torch.randperm(size).split(batch_size)]
    if len(batches) > 1 and len(batches[-1]) == 1:  # Batch norm cannot train on one study.
        single = batches.pop()
        batches[-1] += single
    return batches


def _train_epoch(
    objective: Objective, optimizer: torch.optim.Optimizer, batch_size: int, epoch: int
) -> Measures:
    objective.start_epoch()
    batches = shuffled_batches(objective.train_size, batch_size)
    values: defaultdict[str, list[float]] = defaultdict(list)
    progress = tqdm(batches, desc=f"{objective.name} epoch {epoch}", unit="batch", leave=False)
    for done, rows in enumerate(progress, start=1):
        if done < len(batches):
            objective.prefetch(batches[done])
        loss, measures = objective.loss(rows)
        descend(optimizer, loss, objective.name)
        for name, value in {"loss": loss.item(), **measures}.items():
            values[name].append(value)
    sizes = [len(rows) for rows in batches]
    return {f"train_{name}": fmean(series, sizes) for name, series in values.items()}


@torch.no_grad()
def _validate(objective: Objective) -> Measures:
    objective.module.eval()
    return {f"val_{name}": value for name, value in objective.validate().items()}
