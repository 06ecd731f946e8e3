"""A matrix that a recurrence applies at every step, whose gradient is computed once.

Autograd makes a whole gradient of the matrix for each step and adds them up, which on a CPU costs
more than the steps themselves. One product over all the steps' rows gives the same sum.
"""

from typing import Any

import torch
from torch import Tensor

# For each step: its inputs, and the gradient of its outputs.
Steps = list[tuple[Tensor, Tensor]]


class SharedWeight:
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
