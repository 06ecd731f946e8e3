"""Store a language model's starting weights and its tokeniser."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.methods.supervised.language_model import store_language_model
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    store_language_model(snakemake.params.name, Path(snakemake.output[0]))
