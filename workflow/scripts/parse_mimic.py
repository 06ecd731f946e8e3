"""Read MIMIC-CXR."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.data.bad_input import Limit
from cxrgen.data.mimic import parse_mimic
from cxrgen.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    collection = parse_mimic(**{name: Path(at) for name, at in snakemake.params.places.items()})
    collection.check(*(Limit(**limit) for limit in snakemake.params.limits))
    collection.write(snakemake.output.studies, snakemake.output.films, snakemake.output.set_aside)
