"""Read MIMIC-CXR."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.images.bad_input import Limit
from cxrgen.runtime.job import job
from cxrgen.sources.mimic import parse_mimic

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    collection = parse_mimic(**{name: Path(path) for name, path in snakemake.params.places.items()})
    collection.check(*(Limit(**limit) for limit in snakemake.params.limits))
    collection.write(snakemake.output.studies, snakemake.output.films, snakemake.output.set_aside)
