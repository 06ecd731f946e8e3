"""Store a hybrid system as one that leaves out what it generates."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.systems.folder import keep_retrieved_only
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.stored import train_once

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, _checkpoints: Checkpoints) -> None:
    keep_retrieved_only(Path(snakemake.input.base), folder)


train_once(snakemake, make)
