"""What a training script does around its work: find the result in the store, or resume it."""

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
