"""Pre-train the discriminators."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.methods.reinforced.discriminators import train_discriminators
from cxrgen.methods.supervised.model import load_network
from cxrgen.runtime.device import choose_device, claim_device
from cxrgen.runtime.job import named_files, optional_path
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.history import HISTORY, HISTORY_FILE
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import DiscriminatorSchedule
from cxrgen.training.stored import train_once
from cxrgen.training.weights import WEIGHTS_FILE, save_weights

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, checkpoints: Checkpoints) -> None:
    samples, images = Path(snakemake.input.samples), named_files(snakemake.input)["images"]
    train, val = (PackedStudies.read(samples, split, images) for split in ("train", "val"))
    discriminators, history = train_discriminators(
        load_network(Path(snakemake.input.model)).system,
        optional_path(snakemake.input.embeddings),
        (train, val),
        optional_path(snakemake.input.concepts),
        DiscriminatorSchedule(**snakemake.params.schedule),
        int(snakemake.wildcards["seed"]),
        choose_device(claim_device(snakemake.config["device"], snakemake.resources)),
        checkpoints,
    )
    save_weights(discriminators, folder / WEIGHTS_FILE)
    HISTORY.write(history, folder / HISTORY_FILE)


train_once(snakemake, make)
