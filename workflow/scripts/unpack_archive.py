"""Unpack one archive."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.runtime.job import job
from cxrgen.sources.archives import unpack

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    unpack(Path(snakemake.input[0]), Path(snakemake.output[0]))
