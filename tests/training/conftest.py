from types import SimpleNamespace

import pytest
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)


@pytest.fixture
def steps():
    """Every step of any optimiser: its kind, settings and weights, and which of them moved."""
    taken, before = [], []

    def note(optimizer, *_):
        before[:] = [weight.detach().clone() for weight in optimizer.param_groups[0]["params"]]

    def record(optimizer, *_):
        (group,) = optimizer.param_groups
        pairs = zip(group["params"], before, strict=True)
        step = SimpleNamespace(
            kind=type(optimizer).__name__,
            settings={name: value for name, value in group.items() if name != "params"},
            weights={id(weight) for weight in group["params"]},
            moved={id(weight) for weight, old in pairs if not weight.equal(old)},
        )
        taken.append(step)
        before.clear()

    with register_optimizer_step_pre_hook(note), register_optimizer_step_post_hook(record):
        yield taken
