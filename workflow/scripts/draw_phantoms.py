"""Draw a phantom collection."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.runtime.job import job
from cxrgen.sources.phantom.collection import draw_collection
from cxrgen.sources.settings import PhantomFiles

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = PhantomFiles(**snakemake.params.settings)
    draw_collection(
        Path(snakemake.output.reports),
        Path(snakemake.output.images),
        Path(snakemake.output.truth),
        studies=settings.studies,
        size=settings.size,
        seed=settings.seed,
        hard=settings.difficulty == "hard",
    )
