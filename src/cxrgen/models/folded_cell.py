"""Hou's LSTM steps with their chains of linear layers multiplied out, which halves the arithmetic.

Each cell reads a mix of concept embeddings, so its gates are linear in the attention's weights:
a few dozen numbers in place of the cell's size. A GPU's time goes on launching operations and not
on arithmetic, so it keeps PyTorch's fused cell.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from cxrgen.models.products import SharedWeight, linear, next_state

T = TypeVar("T")

_folding = ContextVar("folding", default=True)
_kept: ContextVar[dict[Any, Any] | None] = ContextVar("kept", default=None)


class FoldedCell:
    def __init__(self, cell: nn.LSTMCell, concept_inputs: Tensor) -> None:
        """`concept_inputs` is what the cell reads of each concept, [concepts, size]."""
        self.bias = cell.bias_ih + cell.bias_hh
        self._weight = SharedWeight(
            torch.cat([linear(concept_inputs, cell.weight_ih).T, cell.weight_hh], dim=1).T
        )

    def __call__(
        self, gates: Tensor, attention: Tensor, hidden: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`gates` is the bias, plus what any other input gives: [rows, 4 * size]."""
        gates = self._weight.add_product(gates, torch.cat([attention, hidden], dim=1))
        return next_state(gates, memory)


def folds(cell: nn.LSTMCell) -> bool:
    return cell.weight_hh.is_cpu and _folding.get()


@contextmanager
def unfolded() -> Iterator[None]:
    """Run the layers as the paper prints them, to count their operations."""
    token = _folding.set(False)
    try:
        yield
    finally:
        _folding.reset(token)


@contextmanager
def fixed_weights() -> Iterator[None]:
    """A promise that no weight changes within, so that many batches share one folding."""
    token = _kept.set({})
    try:
        with torch.no_grad():
            yield
    finally:
        _kept.reset(token)


def weights_are_fixed() -> bool:
    return _kept.get() is not None


def kept_while_fixed(fold: Callable[[], T]) -> T:
    """The result of a module's method, which within `fixed_weights` is called once."""
    kept = _kept.get()
    if kept is None:
        return fold()
    if fold not in kept:
        kept[fold] = fold()
    result: T = kept[fold]
    return result
