"""A tiny vision-language model's lessons: a bright film has a large heart, and a dark one none."""

import multiprocessing
import os
import signal

import builders
import numpy as np
import pandas as pd
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Inputs
from cxrgen.methods.table import method_of
from cxrgen.runtime.processes import job_processes
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.history import HISTORY, HISTORY_FILE
from cxrgen.training.packed import PackedStudies

NORMAL, ENLARGED = "the heart is normal .", "the heart is enlarged . lungs are clear ."
WORDS = sorted({*f"{NORMAL} {ENLARGED} report cough fever < >".split()})


def lessons(count, seed=0, one_in=1):
    """The reports mention one in so many of the large hearts."""
    random, is_large = np.random.default_rng(seed), np.arange(count) % 2 == 1
    films = random.integers(0, 40, (count, 2, 16, 16)) + 200 * is_large[:, None, None, None]
    stated = np.arange(count) % (2 * one_in) == 1
    table = pd.DataFrame(dict.fromkeys(OBSERVATIONS, False), range(count)).assign(
        findings=np.where(stated, ENLARGED, NORMAL), image_row=range(count), Cardiomegaly=stated
    )
    return PackedStudies(table.assign(patient_id=table.index.astype(str)), [films.astype(np.uint8)])


def tuning(model, **settings):
    schedule = {"batch_size": 8, "max_epochs": 2, "patience": 2, "learning_rate": 0.01}
    schedule |= settings.pop("training", {})
    fixed = {"model": model, "image_size": 16, "prompt": "report", "max_new_tokens": 12}
    return {"method": "tuned-vlm", "settings": fixed | {"training": schedule} | settings}


def reinforcing(**settings):
    schedule = {"batch_size": 4, "max_epochs": 2, "epoch_studies": 8, "learning_rate": 0.003}
    schedule |= settings.pop("training", {})
    fixed = {"base": "tuned", "samples": 4, "training": schedule}
    return {"method": "reinforced-vlm", "settings": fixed | settings}


def fit(system, folder, train=None, val=None, base=None, checkpoints=None):
    _, method, settings = method_of(system | {"plugin": None})
    inputs = Inputs({"base": [base]}, checkpoints=checkpoints)
    model = method.fit(settings, train or lessons(24), val or lessons(10, 1), inputs)
    save_model(model, system["method"], folder)
    return folder


def reports(folder, split):
    return builders.reports(load_model(folder), split.arrays[0])


def history(folder):
    table = HISTORY.read(folder / HISTORY_FILE).query("metric != 'seconds'")
    return table.pivot(index="epoch", columns="metric", values="value")


# Accelerate's state lasts as long as its process, and a fork needs one that has started no thread.
_processes = multiprocessing.get_context("forkserver")


def fit_apart(system, folder, processes=1, kill_after=None, **arguments):
    """The exit code of a fit in a process of its own, which dies after so many steps."""
    _processes.set_forkserver_preload(
        ["cxrgen.methods.tuned.grpo", "cxrgen.methods.tuned.supervised"]
    )
    given = (system, folder, processes, kill_after, arguments)
    process = _processes.Process(target=_fit, args=given)
    process.start()
    process.join()
    return process.exitcode


def _fit(system, folder, processes, kill_after, arguments):
    torch.set_num_threads(1)
    job_processes.set(processes)
    steps = folder.with_suffix(".steps")

    def count(optimizer, *_):
        if "initial_lr" in optimizer.param_groups[0]:  # The discriminators have no scheduler.
            with steps.open("a") as file:
                file.write("x")
            if steps.stat().st_size == kill_after:
                os.kill(os.getpid(), signal.SIGKILL)

    register_optimizer_step_post_hook(count)
    fit(
        system,
        folder,
        checkpoints=Checkpoints(folder.with_name(f"{folder.name}-state.pt"), 0),
        **arguments,
    )
