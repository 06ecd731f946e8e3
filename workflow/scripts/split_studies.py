"""Split a cohort, and choose its MeSH terms."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.data.cohort_schemas import MESH_TERMS, SAMPLES, SELECTED
from cxrgen.data.selection import choose_mesh_terms
from cxrgen.data.settings import SplitSettings
from cxrgen.data.split import split_as_given, split_studies
from cxrgen.job import job, optional_path

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    selected = SELECTED.read(Path(snakemake.input.selected))
    if split_file := optional_path(snakemake.input.split_file):
        samples = split_as_given(selected, split_file)
    else:
        samples = split_studies(selected, SplitSettings(**snakemake.params.settings))
    SAMPLES.write(samples, Path(snakemake.output.samples))
    terms = choose_mesh_terms(samples, snakemake.params.min_mesh_count)
    MESH_TERMS.write(terms, Path(snakemake.output.mesh_terms))
