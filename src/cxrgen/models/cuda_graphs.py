"""A trained backbone's forward and backward passes, replayed as CUDA graphs.

At the papers' batch sizes a GPU finishes each of ResNet-152's layers before Python has launched
the next. A graph launches them all at once.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

SWITCH = "CXRGEN_CUDA_GRAPHS"  # Off unless it is 1, since the gain has not been measured.
Pass = Callable[[Tensor], Tensor]


class Replayable(nn.Module):
    """A module whose passes have fixed shapes and never wait for the GPU."""

    graphs: dict[tuple[Any, ...], "_Graph"] | None = None

    def run(self, compute: Pass, inputs: Tensor) -> Tensor:
        """`compute(inputs)`, where `compute` is a method of this module."""
        if self.graphs is None or not inputs.is_cuda or not torch.is_grad_enabled():
            return compute(inputs)
        graph = self.graphs.get(key := (compute, self.training))
        if graph is None:
            graph = self.graphs[key] = _Graph(self, compute, inputs)
        # A graph has one shape, and holds one pass's activations until its backward pass.
        if graph.shape != inputs.shape or graph.awaits_backward:
            return compute(inputs)
        return graph.replay(inputs)


@contextmanager
def cuda_graphs(module: nn.Module) -> Iterator[None]:
    """Within this, weights must stay where they are, and gradients be set to None between steps."""
    parts = [part for part in module.modules() if isinstance(part, Replayable)]
    for part in parts:
        part.graphs = {} if os.environ.get(SWITCH) == "1" else None
    try:
        yield
    finally:
        for part in parts:
            part.graphs = None


class _Method(nn.Module):
    """PyTorch finds the weights to differentiate only in a module's `forward`."""

    def __init__(self, owner: nn.Module, compute: Pass) -> None:
        super().__init__()
        self.owner, self.compute, self.training = owner, compute, owner.training

    def forward(self, inputs: Tensor) -> Tensor:
        return self.compute(inputs)


class _Graph:
    def __init__(self, owner: nn.Module, compute: Pass, inputs: Tensor) -> None:
        self.shape, self.awaits_backward = inputs.shape, False
        # Capturing runs a few passes, which must leave no trace in batch norm or in random numbers.
        before = [buffer.clone() for buffer in owner.buffers()]
        with torch.cuda.device(inputs.device), torch.random.fork_rng([inputs.device]):
            self.passes: Any = torch.cuda.make_graphed_callables(
                _Method(owner, compute), (inputs.clone(),), allow_unused_input=True
            )
        for buffer, value in zip(owner.buffers(), before, strict=True):
            buffer.copy_(value)

    def replay(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.passes(inputs)
        self.awaits_backward = True
        outputs.register_hook(self._release)
        return outputs.clone()  # The next replay overwrites the graph's own.

    def _release(self, _gradient: Tensor) -> None:
        self.awaits_backward = False
