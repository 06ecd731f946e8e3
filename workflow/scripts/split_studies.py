"""Split a cohort, and choose its MeSH terms."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import MESH_TERMS, SAMPLES, SELECTED
from cxrgen.cohorts.selection import choose_mesh_terms
from cxrgen.cohorts.settings import SplitSettings
from cxrgen.cohorts.split import split_as_given, split_studies
from cxrgen.cohorts.split_file import read_given_split
from cxrgen.job import job, optional_path

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    selected = SELECTED.read(Path(snakemake.input.selected))
    split_file, cohort = optional_path(snakemake.input.split_file), snakemake.wildcards["cohort"]
    if given := read_given_split(split_file, snakemake.params.split_origin):
        log.info("The split is that of %s.", given.file)
        samples = split_as_given(selected, given, cohort)
    else:
        samples = split_studies(selected, SplitSettings(**snakemake.params.settings), cohort)
    SAMPLES.write(samples, Path(snakemake.output.samples))
    terms = choose_mesh_terms(samples, snakemake.params.min_mesh_count, cohort)
    MESH_TERMS.write(terms, Path(snakemake.output.mesh_terms))
