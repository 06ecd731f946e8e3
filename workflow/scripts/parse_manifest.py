"""Read a collection through its manifest."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.images.bad_input import Limit
from cxrgen.job import job
from cxrgen.sources.manifest_source import parse_manifest
from cxrgen.sources.schemas import SPLITS

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    collection, splits = parse_manifest(Path(snakemake.input[0]))
    collection.check(*(Limit(**limit) for limit in snakemake.params.limits))
    collection.write(snakemake.output.studies, snakemake.output.films, snakemake.output.set_aside)
    SPLITS.write(splits, Path(snakemake.output.split))
