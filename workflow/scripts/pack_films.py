"""Decode a cohort's films into the source's cache, and write their index."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import ADDED, SELECTED
from cxrgen.images.packing import PixelCache, pack_films
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    selected = SELECTED.read(Path(snakemake.input.selected))
    params = snakemake.params
    cache, *others = (
        PixelCache(Path(folder), snakemake.threads)
        for folder in (params.cache, *params.added_caches)
    )
    added = zip((ADDED.read(Path(file)) for file in snakemake.input.added), others, strict=True)
    pack_films(selected, params.size, cache, Path(snakemake.output[0]), added)
