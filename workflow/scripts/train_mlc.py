"""Train the MLC branch, and predict every study's concepts."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.cohorts.schemas import CONCEPTS, MESH_TERMS
from cxrgen.models.settings import MlcModel
from cxrgen.systems.device import choose_device
from cxrgen.systems.gpus import claim_device
from cxrgen.systems.history import HISTORY, HISTORY_FILE
from cxrgen.systems.weights import WEIGHTS_FILE, save_weights
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.mlc import predict_concepts, train_mlc
from cxrgen.training.settings import Schedule
from cxrgen.training.stored import train_once
from cxrgen.training.studies import Studies

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, checkpoints: Checkpoints) -> None:
    device = choose_device(claim_device(snakemake.config["device"], snakemake.resources))
    train, val, test = (
        Studies(Path(snakemake.input.samples), split, Path(snakemake.input.images), device)
        for split in ("train", "val", "test")
    )
    mlc, history = train_mlc(
        train,
        val,
        list(MESH_TERMS.read(Path(snakemake.input.mesh_terms))["term"]),
        Path(snakemake.input.backbone),
        MlcModel(**snakemake.params.model),
        Schedule(**snakemake.params.schedule),
        int(snakemake.wildcards["seed"]),
        checkpoints,
    )
    save_weights(mlc, folder / WEIGHTS_FILE)
    HISTORY.write(history, folder / HISTORY_FILE)
    concepts = pd.concat(predict_concepts(mlc, studies) for studies in (train, val, test))
    CONCEPTS.write(concepts, folder / "concepts.parquet")


train_once(snakemake, make)
