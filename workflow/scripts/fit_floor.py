"""Fit a floor."""

from pathlib import Path
from typing import TYPE_CHECKING

import torch

from cxrgen.job import optional_path
from cxrgen.systems.floors import FloorDescription
from cxrgen.systems.folder import save_floor
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.floors import fit_floor
from cxrgen.training.stored import train_once
from cxrgen.training.studies import Studies

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, _checkpoints: Checkpoints) -> None:
    description = FloorDescription(**snakemake.params.floor, seed=int(snakemake.wildcards["seed"]))
    samples, images = Path(snakemake.input.samples), Path(snakemake.input.images)
    train, val = (
        Studies(samples, split, images, torch.device("cpu")) for split in ("train", "val")
    )
    floor = fit_floor(description, train, val, optional_path(snakemake.input.backbone))
    save_floor(floor, folder)


train_once(snakemake, make)
