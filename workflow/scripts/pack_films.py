"""Decode a cohort's films into the source's cache, and write their index."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SELECTED
from cxrgen.images.packing import PixelCache, pack_films
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    selected = SELECTED.read(Path(snakemake.input.selected))
    cache = PixelCache(Path(snakemake.params.cache), snakemake.threads)
    pack_films(selected, snakemake.params.size, cache, Path(snakemake.output[0]))
