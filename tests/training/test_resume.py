import math
import random
import resource
import signal

import killed
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.training import checkpoints
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.loop import Objective, fit
from cxrgen.training.settings import Schedule

EVERY_BATCH, EVERY_EPOCH = 0, math.inf
# One process keeps the server that the killed ones are forked from.
pytestmark = pytest.mark.xdist_group("resume")


def whole_and_resumed(folder, system, device, interval):
    """Kill each stage in the second batch of its second epoch, and check how much work was lost."""
    assert killed.train(folder / "whole", system, device, interval) == 0
    whole = killed.outcome(folder / "whole")
    expected_steps = {}
    for stage in killed.SYSTEMS[system]:
        steps_per_batch = whole[2][stage] // (killed.EPOCHS * killed.BATCHES)
        kill_at = (stage, (killed.BATCHES + 2) * steps_per_batch)
        assert killed.train(folder / "killed", system, device, interval, kill_at) == -signal.SIGKILL
        lost_batches = 1 if interval == EVERY_BATCH else 2
        expected_steps[stage] = whole[2][stage] + lost_batches * steps_per_batch
    assert killed.train(folder / "killed", system, device, interval) == 0
    resumed = killed.outcome(folder / "killed")
    assert resumed[2] == expected_steps
    return whole[:2], resumed[:2]


@pytest.mark.parametrize(
    ("system", "interval"),
    [("full-arl", EVERY_BATCH), ("nlgr-ccr", EVERY_BATCH), ("hrgr-agent", EVERY_EPOCH)],
)
def test_each_stage_resumes_after_sigkill_and_ends_as_if_never_killed(tmp_path, system, interval):
    whole, resumed = whole_and_resumed(tmp_path, system, "cpu", interval)
    torch.testing.assert_close(resumed[0], whole[0], rtol=0, atol=0)
    pd.testing.assert_frame_equal(resumed[1], whole[1], check_exact=True)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU")
@pytest.mark.parametrize("interval", [EVERY_BATCH, EVERY_EPOCH])
def test_each_stage_resumes_after_sigkill_on_cuda(tmp_path, interval):
    """Some of a GPU's sums have no fixed order, so the losses need only be close."""
    runs = whole_and_resumed(tmp_path, "full-arl", "cuda", interval)
    whole, resumed = (history.query("metric == 'train_loss'")["value"] for _, history in runs)
    np.testing.assert_allclose(resumed, whole, rtol=1e-2, atol=1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU")
@pytest.mark.parametrize(("first", "then"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_checkpoint_moves_between_cuda_and_a_cpu(tmp_path, first, then):
    assert killed.train(tmp_path, "full-arl", first, EVERY_BATCH, ("arl", 10)) == -signal.SIGKILL
    assert killed.train(tmp_path, "full-arl", then, EVERY_BATCH) == 0
    assert killed.outcome(tmp_path)[2]["arl"] == 2 * (killed.EPOCHS * killed.BATCHES + 1)


class Noisy(Objective):
    """Draws on every source of random numbers, and fails at a given batch."""

    name, monitor, higher_is_better, train_size = "Noisy", "score", True, 6

    def __init__(self, seed, fail_at=None):
        for reset in (torch.manual_seed, np.random.seed, random.seed):
            reset(seed)
        self.module, self.fail_at, self.batches = torch.nn.Linear(2, 1), fail_at, 0

    def loss(self, rows):
        if self.batches == self.fail_at:
            raise InterruptedError
        self.batches += 1
        target = sum(rows) + random.random() + np.random.rand()
        return (self.module(torch.randn(2)) - target).square().sum(), {"target": target}

    def validate(self):
        return {"score": torch.rand(1).item()}


@settings(max_examples=25)
@given(
    seed=st.integers(0, 99),
    failures=st.lists(st.integers(0, 8), max_size=3),
    interval=st.sampled_from([EVERY_BATCH, EVERY_EPOCH]),
    optimizer=st.sampled_from(["adam", "sgd"]),
    patience=st.integers(1, 3),
)
def test_interruptions_change_neither_the_weights_nor_when_training_stops(
    tmp_path_factory, seed, failures, interval, optimizer, patience
):
    schedule = Schedule(
        optimizer=optimizer, learning_rate=0.01, batch_size=2, max_epochs=6, patience=patience
    )
    file = tmp_path_factory.mktemp("noisy") / "checkpoint.pt"
    expected = fit(whole := Noisy(seed), schedule)
    for fail_at in [*failures, None]:
        try:
            history = fit(resumed := Noisy(seed, fail_at), schedule, Checkpoints(file, interval))
        except InterruptedError:
            continue
    assert resumed.module.weight.equal(whole.module.weight)
    pd.testing.assert_frame_equal(
        *(table.query("metric != 'seconds'") for table in (history, expected))
    )


@pytest.fixture
def checkpoint(tmp_path):
    return Checkpoints(tmp_path / "checkpoint.pt", EVERY_BATCH)


def test_slow_checkpoints_take_at_most_a_tenth_of_the_time(tmp_path, monkeypatch):
    now = [0]
    monkeypatch.setattr(checkpoints.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(torch, "save", lambda *_: now.__setitem__(0, now[0] + 5))
    slow = Checkpoints(tmp_path / "checkpoint.pt", interval=600)
    slow.save({})
    due = {}
    for elapsed in (49, 50, 600):
        now[0] = 5 + elapsed
        due[elapsed] = (slow.due(epoch_ended=True), slow.due(epoch_ended=False))
    assert due == {49: (False, False), 50: (True, False), 600: (True, True)}


@pytest.mark.parametrize("damage", ["cut", "zeroed"])
def test_damaged_checkpoint_is_not_resumed(checkpoint, damage):
    checkpoint.save({"weights": torch.ones(1000)})
    data, one = checkpoint.file.read_bytes(), torch.ones(1).numpy().tobytes()
    checkpoint.file.write_bytes(data[:-200] if damage == "cut" else data.replace(one, bytes(4), 1))
    assert checkpoint.load() is None


def test_checkpoint_of_a_newer_release_is_refused(checkpoint):
    checkpoint.save({"format_version": 2})
    with pytest.raises(CxrgenError, match="format version 2"):
        checkpoint.load()


def test_checkpoint_that_finds_no_room_is_an_error_and_the_last_one_stays(checkpoint, tmp_path):
    checkpoint.save({"epoch": 1})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(CxrgenError, match=r"checkpoint\.pt could not be written.*disk space"):
            checkpoint.save({"epoch": 2, "weights": torch.ones(100_000)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (checkpoint.load(), list(tmp_path.iterdir())) == ({"epoch": 1}, [checkpoint.file])


def test_gradient_that_is_not_finite_is_an_error_and_leaves_no_checkpoint(tmp_path):
    objective = Noisy(0)
    objective.loss = lambda rows: ((objective.module.weight * 0).sqrt().sum(), {})
    file = tmp_path / "checkpoint.pt"
    with pytest.raises(CxrgenError, match="Noisy: a weight is not finite"):
        fit(objective, Schedule(batch_size=6), Checkpoints(file, EVERY_BATCH))
    assert not file.exists()
