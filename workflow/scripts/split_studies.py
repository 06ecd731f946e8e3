"""Split a cohort, and choose its MeSH terms."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.added import with_added
from cxrgen.cohorts.schemas import ADDED, MESH_TERMS, SAMPLES, SELECTED
from cxrgen.cohorts.selection import choose_mesh_terms
from cxrgen.cohorts.settings import SplitSettings
from cxrgen.cohorts.split import split_fold, split_once
from cxrgen.cohorts.split_file import read_given_split
from cxrgen.runtime.job import job, optional_path

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    selected = SELECTED.read(Path(snakemake.input.selected))
    params, cohort = snakemake.params, snakemake.wildcards["cohort"]
    settings = SplitSettings(**params.settings)
    if params.folds:
        fold = int(Path(snakemake.wildcards["fold"]).name)
        samples = split_fold(selected, settings, params.folds, fold, cohort)
    else:
        given = read_given_split(optional_path(snakemake.input.split_file), params.split_origin)
        log.info("The split is %s.", f"that of {given.file}" if given else "drawn")
        samples = split_once(selected, settings, given, cohort)
    everyone = with_added(samples, [ADDED.read(Path(file)) for file in snakemake.input.added])
    SAMPLES.write(everyone, Path(snakemake.output.samples))
    # A given split may have training studies where the cohort trains nothing.
    fitted = samples if settings.train else samples.assign(split="test")
    terms = choose_mesh_terms(fitted, params.min_mesh_count, cohort)
    MESH_TERMS.write(terms, Path(snakemake.output.mesh_terms))
