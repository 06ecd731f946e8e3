"""Layers whose matrix products are quick while a decoder trains on a CPU.

A recurrence applies one matrix at every step. Autograd makes a whole gradient of it for each step
and adds them up, which costs more than the steps themselves. Here one product over all the steps'
rows gives the same sum. On a CPU that has bf16, the products are also rounded to it, which makes
them about four times as fast. Weights, gradients and all that a layer returns stay in fp32.

Outside `shared_products`, and on a GPU, these layers are PyTorch's own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence

from cxrgen.runtime.device import cpu_precision

# A matrix with fewer values than this gains less than the bookkeeping costs.
LEAST_SHARED = 2**15
# For each step: its inputs, and the gradient of its outputs.
Steps = list[tuple[Tensor, Tensor]]

_shared: ContextVar[dict[Any, "SharedWeight"] | None] = ContextVar("shared", default=None)


@contextmanager
def shared_products() -> Iterator[None]:
    """Speed up the layers that run within the block. No weight may change within it."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def is_shared(weight: Tensor) -> bool:
    return _shared.get() is not None and weight.is_cpu and weight.numel() >= LEAST_SHARED


def is_rounded(weight: Tensor) -> bool:
    return is_shared(weight) and cpu_precision() == "bf16"


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As `functional.linear`, for a weight that is a module's parameter."""
    if not is_shared(weight):
        return functional.linear(inputs, weight, bias)
    base = inputs.new_zeros(()) if bias is None else bias
    outputs = _share(weight).add_product(base, inputs.reshape(-1, inputs.shape[-1]))
    return outputs.view(*inputs.shape[:-1], len(weight))


class Linear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)


class Conv2d(nn.Conv2d):
    """With a kernel of one cell, a convolution is a linear layer."""

    def forward(self, maps: Tensor) -> Tensor:
        if self.kernel_size != (1, 1) or not is_shared(self.weight):
            return super().forward(maps)
        return linear(maps.movedim(1, 3), self.weight, self.bias).movedim(3, 1)


class LSTMCell(nn.LSTMCell):
    def forward(self, inputs: Tensor, state: Any = None) -> tuple[Tensor, Tensor]:
        if not is_shared(self.weight_hh):
            return super().forward(inputs, state)
        hidden, memory = state or (inputs.new_zeros(len(inputs), self.hidden_size),) * 2
        gates = _share(self.weight_ih).add_product(self.bias_ih + self.bias_hh, inputs)
        return next_state(_share(self.weight_hh).add_product(gates, hidden), memory)


def last_hidden(lstm: nn.LSTM, sequences: PackedSequence) -> Tensor:
    """The hidden state of a one-layer LSTM at the end of each sequence, [sequences, size]."""
    from_input, from_hidden, input_bias, hidden_bias = lstm.parameters()
    hidden = memory = sequences.data.new_zeros(int(sequences.batch_sizes[0]), lstm.hidden_size)
    inputs, ended = linear(sequences.data, from_input, input_bias + hidden_bias), []
    for gates in inputs.split(sequences.batch_sizes.tolist()):
        if (rows := len(gates)) < len(hidden):  # Longest first: those that ended are at the back.
            ended.append(hidden[rows:])
            hidden, memory = hidden[:rows], memory[:rows]
        hidden, memory = next_state(_share(from_hidden).add_product(gates, hidden), memory)
    return torch.cat([hidden, *reversed(ended)])[sequences.unsorted_indices]


def next_state(gates: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    """An LSTM's hidden and cell state, from its gates [rows, 4 * size] and its last cell state."""
    enter, forget, candidate, leave = gates.chunk(4, dim=1)
    memory = torch.addcmul(forget.sigmoid() * memory, enter.sigmoid(), candidate.tanh())
    return leave.sigmoid() * memory.tanh(), memory


def _share(weight: Tensor) -> "SharedWeight":
    shared, key = _shared.get(), (weight, torch.is_grad_enabled())
    assert shared is not None
    if key not in shared:
        shared[key] = SharedWeight(weight.flatten(1).T)
    return shared[key]


class SharedWeight:
    """A matrix that is applied many times, and whose gradient is computed once."""

    def __init__(self, weight: Tensor) -> None:
        """[inputs, outputs]."""
        self._steps: Steps = []
        self._weight: Tensor = _SumOverSteps.apply(weight, self._steps)
        self._factor = weight.detach().bfloat16() if is_rounded(weight) else weight.detach()

    def add_product(self, base: Tensor, inputs: Tensor) -> Tensor:
        """base + inputs @ weight."""
        outputs: Tensor = _Step.apply(base, inputs, self._weight, self._factor, self._steps)
        return outputs


def _rounded(rows: Tensor, dtype: torch.dtype) -> Tensor:
    """For bf16, zeros fill the rows up to one of eight counts in each doubling.

    oneDNN compiles a kernel for each new shape, which takes longer than the product does.
    """
    if dtype != torch.bfloat16:
        return rows
    spare = -len(rows) % (1 << max(0, len(rows).bit_length() - 4))
    return functional.pad(rows.bfloat16(), (0, 0, 0, spare)) if spare else rows.bfloat16()


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, base: Tensor, inputs: Tensor, weight: Tensor, factor: Tensor, steps: Steps
    ) -> Tensor:
        """`factor` has the values of `weight`, in the precision of the product."""
        rounded = _rounded(inputs, factor.dtype)
        context.save_for_backward(rounded, factor)
        context.steps = steps
        if factor.dtype == inputs.dtype:
            return torch.addmm(base, inputs, factor)
        return (rounded @ factor)[: len(inputs)].float().add_(base)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, factor = context.saved_tensors
        rounded, of_inputs = _rounded(gradient, factor.dtype), None
        if context.needs_input_grad[1]:
            of_inputs = (rounded @ factor.T)[: len(gradient)].to(gradient.dtype)
        if context.needs_input_grad[2]:
            context.steps.append((inputs, rounded))
        return gradient if context.needs_input_grad[0] else None, of_inputs, None, None, None


class _SumOverSteps(torch.autograd.Function):
    """Every step reads its output, so autograd comes here after the last of them."""

    @staticmethod
    def forward(context: Any, weight: Tensor, steps: Steps) -> Tensor:
        context.set_materialize_grads(False)
        context.steps, context.is_transposed = steps, not weight.is_contiguous()
        context.dtype = weight.dtype
        return weight.view_as(weight)

    @staticmethod
    def backward(context: Any, _: None) -> tuple[Tensor, None]:
        inputs, gradients = (
            _rounded(torch.cat(column), column[0].dtype)
            for column in zip(*context.steps, strict=True)
        )
        context.steps.clear()
        if context.is_transposed:  # A gradient that is laid out as its weight is needs no copy.
            return (gradients.T @ inputs).to(context.dtype).T, None
        return (inputs.T @ gradients).to(context.dtype), None
