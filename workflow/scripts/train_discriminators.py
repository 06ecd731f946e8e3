"""Pre-train the discriminators."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.systems.device import choose_device
from cxrgen.systems.folder import load_system
from cxrgen.systems.gpus import claim_device
from cxrgen.systems.history import HISTORY, HISTORY_FILE
from cxrgen.systems.weights import WEIGHTS_FILE, save_weights
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.discriminators import train_discriminators
from cxrgen.training.settings import DiscriminatorSchedule
from cxrgen.training.stored import train_once
from cxrgen.training.studies import GeneratorInputs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, checkpoints: Checkpoints) -> None:
    discriminators, history = train_discriminators(
        load_system(Path(snakemake.input.model), trust_code=True),
        Path(snakemake.input.embeddings),
        GeneratorInputs.of(snakemake.input),
        DiscriminatorSchedule(**snakemake.params.schedule),
        int(snakemake.wildcards["seed"]),
        choose_device(claim_device(snakemake.config["device"], snakemake.resources)),
        checkpoints,
    )
    save_weights(discriminators, folder / WEIGHTS_FILE)
    HISTORY.write(history, folder / HISTORY_FILE)


train_once(snakemake, make)
