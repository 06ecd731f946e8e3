"""Train a system by cross-entropy."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import MESH_TERMS
from cxrgen.job import optional_path
from cxrgen.systems.device import choose_device
from cxrgen.systems.folder import save_system
from cxrgen.systems.gpus import claim_device
from cxrgen.systems.system import Architecture
from cxrgen.text.template_file import TEMPLATES, group_variants
from cxrgen.text.vocabulary import Vocabulary
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.settings import GeneratorSchedule
from cxrgen.training.stored import train_once
from cxrgen.training.studies import GeneratorInputs
from cxrgen.training.supervised import StartingWeights, train_generator

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, checkpoints: Checkpoints) -> None:
    architecture = Architecture(
        **snakemake.params.architecture,
        mesh_terms=list(MESH_TERMS.read(Path(snakemake.input.mesh_terms))["term"]),
    )
    start = StartingWeights(
        mlc=optional_path(snakemake.input.mlc),
        mlc_backbone=optional_path(snakemake.input.mlc_backbone),
        generator_backbone=Path(snakemake.input.backbone),
        embeddings=Path(snakemake.input.embeddings),
    )
    templates = optional_path(snakemake.input.templates)
    system, history = train_generator(
        architecture,
        Vocabulary.read(Path(snakemake.input.vocabulary)),
        group_variants(TEMPLATES.read(templates)) if templates else [],
        start,
        GeneratorInputs.of(snakemake.input),
        GeneratorSchedule(**snakemake.params.schedule),
        int(snakemake.wildcards["seed"]),
        choose_device(claim_device(snakemake.config["device"], snakemake.resources)),
        checkpoints,
    )
    save_system(system, history, folder)


train_once(snakemake, make)
