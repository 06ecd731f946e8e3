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

T = TypeVar("T")

_folding = ContextVar("folding", default=True)
_kept: ContextVar[dict[Any, Any] | None] = ContextVar("kept", default=None)


class FoldedCell:
    def __init__(self, cell: nn.LSTMCell, concept_inputs: Tensor) -> None:
        """`concept_inputs` is what the cell reads of each concept, [concepts, size]."""
        self.bias = cell.bias_ih + cell.bias_hh
        self._weight = SharedWeight(
            torch.cat([concept_inputs @ cell.weight_ih.T, cell.weight_hh.T])
        )

    def __call__(
        self, gates: Tensor, attention: Tensor, hidden: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`gates` is the bias, plus what any other input gives: [rows, 4 * size]."""
        gates = self._weight.add_product(gates, torch.cat([attention, hidden], dim=1))
        enter, forget, candidate, leave = gates.chunk(4, dim=1)
        memory = torch.addcmul(forget.sigmoid() * memory, enter.sigmoid(), candidate.tanh())
        return leave.sigmoid() * memory.tanh(), memory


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


# For each step: its inputs, and the gradient of its outputs.
Steps = list[tuple[Tensor, Tensor]]


class SharedWeight:
    """A matrix that a recurrence applies at every step, whose gradient is computed once.

    Autograd makes a whole gradient of the matrix for each step and adds them up, which on a CPU
    costs more than the steps themselves. One product over all the steps' rows gives the same sum.
    """

    def __init__(self, weight: Tensor) -> None:
        """[inputs, outputs]."""
        self._steps: Steps = []
        self._weight: Tensor = _SumOverSteps.apply(weight, self._steps)

    def add_product(self, base: Tensor, inputs: Tensor) -> Tensor:
        """base + inputs @ weight."""
        outputs: Tensor = _Step.apply(base, inputs, self._weight, self._steps)
        return outputs


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, base: Tensor, inputs: Tensor, weight: Tensor, steps: Steps) -> Tensor:
        context.save_for_backward(inputs, weight)
        context.steps = steps
        return torch.addmm(base, inputs, weight)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        inputs, weight = context.saved_tensors
        if context.needs_input_grad[2]:
            context.steps.append((inputs, gradient))
        return gradient, gradient @ weight.T, None, None


class _SumOverSteps(torch.autograd.Function):
    """Every step reads its output, so autograd comes here after the last of them."""

    @staticmethod
    def forward(context: Any, weight: Tensor, steps: Steps) -> Tensor:
        context.set_materialize_grads(False)
        context.steps = steps
        return weight.view_as(weight)

    @staticmethod
    def backward(context: Any, _: None) -> tuple[Tensor, None]:
        inputs, gradients = map(torch.cat, zip(*context.steps, strict=True))
        context.steps.clear()
        return inputs.T @ gradients, None
