"""Store a hybrid system as one that leaves out what it generates."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job
from cxrgen.systems.folder import keep_retrieved_only

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    keep_retrieved_only(Path(snakemake.input.base), Path(snakemake.output[0]))
