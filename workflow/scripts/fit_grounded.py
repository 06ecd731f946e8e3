"""Fit `grounded`."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.grounded.folder import save_grounded
from cxrgen.grounded.settings import GroundedSettings
from cxrgen.systems.weights import load_weights
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.grounded import fit_grounded
from cxrgen.training.grounded_splits import read_split, strictness_curve
from cxrgen.training.stored import train_once

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, _checkpoints: Checkpoints) -> None:
    files, params = snakemake.input, snakemake.params
    train, val = (read_split(files.samples, split, files.images) for split in ("train", "val"))
    seed = int(snakemake.wildcards["seed"])
    model = fit_grounded(GroundedSettings(**params.settings), params.image_size, train, seed).model
    for backbone, weights in zip(model.backbones, files.backbones, strict=True):
        load_weights(backbone.get_submodule("network"), Path(weights))
    save_grounded(model, strictness_curve(model, val), folder)


train_once(snakemake, make)
