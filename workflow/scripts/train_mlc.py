"""Train the MLC branch, and predict every study's concepts."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.data.cohort_schemas import CONCEPTS, MESH_TERMS
from cxrgen.job import job
from cxrgen.models.settings import MlcModel
from cxrgen.systems.device import choose_device
from cxrgen.systems.gpus import claim_device
from cxrgen.systems.history import HISTORY
from cxrgen.systems.weights import save_weights
from cxrgen.training.mlc import predict_concepts, train_mlc
from cxrgen.training.settings import Schedule
from cxrgen.training.studies import Studies

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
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
    )
    save_weights(mlc, Path(snakemake.output.weights))
    HISTORY.write(history, Path(snakemake.output.history))
    concepts = pd.concat(predict_concepts(mlc, studies) for studies in (train, val, test))
    CONCEPTS.write(concepts, Path(snakemake.output.concepts))
