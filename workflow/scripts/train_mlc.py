"""Train the MLC branch, and predict every study's concepts."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.cohorts.schemas import CONCEPTS, MESH_TERMS
from cxrgen.methods.supervised.mlc import predict_concepts, train_mlc
from cxrgen.models.settings import MlcModel
from cxrgen.runtime.device import choose_device, claim_device
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.history import HISTORY, HISTORY_FILE
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import Schedule
from cxrgen.training.stored import train_once
from cxrgen.training.studies import StudyTensors
from cxrgen.training.weights import WEIGHTS_FILE, save_weights

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, checkpoints: Checkpoints) -> None:
    device = choose_device(claim_device(snakemake.config["device"], snakemake.resources))
    samples, images = Path(snakemake.input.samples), [Path(snakemake.input.images)]
    train, val, test = (
        StudyTensors(PackedStudies.read(samples, split, images).with_labels_only(), device)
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
