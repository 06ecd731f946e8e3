"""Read a collection in IU's format."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.data.iu import parse_collection
from cxrgen.data.schemas import FILMS, SET_ASIDE, STUDIES
from cxrgen.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    collection = parse_collection(Path(snakemake.input.reports), Path(snakemake.input.images))
    STUDIES.write(collection.studies, Path(snakemake.output.studies))
    FILMS.write(collection.films, Path(snakemake.output.films))
    SET_ASIDE.write(collection.set_aside, Path(snakemake.output.set_aside))
    log.info(
        "%d studies and %d films; %d files set aside",
        len(collection.studies),
        len(collection.films),
        len(collection.set_aside),
    )
