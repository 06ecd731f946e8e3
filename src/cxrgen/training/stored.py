"""What a training script does around its work: find the result in the store, or resume it.

A new kind of system needs only a method. To add a stage that several systems share, name its script
after its rule, and give the rule a `seed` wildcard, named inputs, and `**plan.stored("train_mine")`
among its params in place of `code`. Its outputs are one folder, or several files in one, under
models/SYSTEM/ or stages/STAGE/NAME/. The script is:

    def make(folder: Path, checkpoints: Checkpoints) -> None:
        history = fit(objective, schedule, checkpoints)
        save_weights(objective.module, folder / WEIGHTS_FILE)

    train_once(snakemake, make)

An objective or reward that learns or counts anything outside its `module` gives it in `state_dict`
and takes it back in `load_state_dict`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cxrgen.runtime.job import job
from cxrgen.runtime.store.stage import Stage
from cxrgen.training.checkpoints import Checkpoints


def train_once(snakemake: Any, train: Callable[[Path, Checkpoints], None]) -> None:
    """`train` writes its files into the folder that it is given, which does not exist yet."""
    interval = 60 * float(snakemake.config["checkpoint_minutes"])
    with job(snakemake.log[0]):
        Stage.of(snakemake).make(lambda folder, file: train(folder, Checkpoints(file, interval)))
