"""Copy a cohort's films into one array."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.runtime.job import job
from cxrgen.runtime.shards import IndexedArray

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    IndexedArray.read(Path(snakemake.input[0])).export(Path(snakemake.output[0]))
