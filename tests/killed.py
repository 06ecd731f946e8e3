"""The training stages in a process of their own, which can be killed between two steps."""

import multiprocessing
import os
import signal

import builders
import pandas as pd
import torch
from stages import Stages, snapshot
from torch.optim.optimizer import register_optimizer_step_post_hook

from cxrgen.models.parts import NetworkParts
from cxrgen.training.checkpoints import Checkpoints

# Each system's stages, with their arguments.
SYSTEMS = {
    "full-arl": {"mlc": {}, "generator": {}, "discriminators": {}, "arl": {}},
    "nlgr-ccr": {
        "generator": {"parts": NetworkParts(encoder="cnn", decoder="nlgr")},
        "arl": {"reward": "cider-clinical"},
    },
    "hrgr-agent": {
        "generator": {"parts": NetworkParts(encoder="per-view", decoder="hrgr-hybrid")},
        "arl": {"reward": "cider-increments"},
    },
}
EPOCHS, BATCHES = 3, 3
_SCHEDULE = {"batch_size": 2, "max_epochs": EPOCHS, "patience": EPOCHS, "learning_rate": 0.01}
_SETTINGS = {
    "mlc": {"dropout": 0.2, "training": _SCHEDULE},
    "generator": {"word_dropout": 0.2, "training": _SCHEDULE},
    "discriminators": _SCHEDULE,
    "reinforcement": _SCHEDULE,
}

# A server that has only imported forks quickly, and its children can still start CUDA.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [
        "torch._dynamo",
        "cxrgen.planning.config.load",
        "cxrgen.methods.reinforced.discriminators",
        "pytest",
    ]
)


def train(folder, system, device, interval, kill_at=None):
    """The exit code. `kill_at` is a stage, and the step of an optimiser after which it dies."""
    folder.mkdir(exist_ok=True)
    process = _processes.Process(target=_train, args=(folder, system, device, interval, kill_at))
    process.start()
    process.join()
    return process.exitcode


def outcome(folder):
    """Each stage's weights, its history without times, and its steps in all processes together."""
    history = pd.read_pickle(folder / "history.pickle").query("metric != 'seconds'")
    steps = pd.Series((folder / "steps").read_text().split()).value_counts().to_dict()
    return torch.load(folder / "weights.pt"), history, steps


def _train(folder, system, device, interval, kill_at):
    torch.set_num_threads(1)
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    torch.use_deterministic_algorithms(device == "cuda", warn_only=True)
    stages = Stages(folder, builders.tiny_settings(**_SETTINGS), train=2 * BATCHES, device=device)
    steps, weights, histories = [], {}, {}

    def count(*_):
        steps.append(stage)
        with (folder / "steps").open("a") as file:
            print(stage, file=file)
        if (stage, steps.count(stage)) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    register_optimizer_step_post_hook(count)
    for stage, arguments in SYSTEMS[system].items():
        stages.checkpoints = Checkpoints(folder / f"{stage}.pt", interval)
        histories[stage] = getattr(stages, f"train_{stage}")(**arguments)
        weights[stage] = snapshot(getattr(stages, stage, None) or stages.system)
    torch.save(weights, folder / "weights.pt")
    pd.concat(histories).to_pickle(folder / "history.pickle")
