"""Pre-train the discriminators."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job
from cxrgen.systems.device import choose_device
from cxrgen.systems.folder import load_system
from cxrgen.systems.gpus import claim_device
from cxrgen.systems.history import HISTORY
from cxrgen.systems.weights import save_weights
from cxrgen.training.discriminators import train_discriminators
from cxrgen.training.settings import DiscriminatorSchedule
from cxrgen.training.studies import GeneratorInputs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    discriminators, history = train_discriminators(
        load_system(Path(snakemake.input.model), trust_code=True),
        Path(snakemake.input.embeddings),
        GeneratorInputs.of(snakemake.input),
        DiscriminatorSchedule(**snakemake.params.schedule),
        int(snakemake.wildcards["seed"]),
        choose_device(claim_device(snakemake.config["device"], snakemake.resources)),
    )
    save_weights(discriminators, Path(snakemake.output.weights))
    HISTORY.write(history, Path(snakemake.output.history))
