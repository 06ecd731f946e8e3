"""Read a collection in IU's format."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.images.bad_input import Limit
from cxrgen.runtime.job import job
from cxrgen.sources.iu import parse_collection

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    collection = parse_collection(Path(snakemake.input.reports), Path(snakemake.input.images))
    collection.check(*(Limit(**limit) for limit in snakemake.params.limits))
    collection.write(snakemake.output.studies, snakemake.output.films, snakemake.output.set_aside)
