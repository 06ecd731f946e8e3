"""Split a cohort, and choose its MeSH terms."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.cohorts.schemas import MESH_TERMS, SAMPLES, SELECTED
from cxrgen.cohorts.selection import choose_mesh_terms
from cxrgen.cohorts.settings import SplitSettings
from cxrgen.cohorts.split import split_as_given, split_fold, split_studies
from cxrgen.cohorts.split_file import read_given_split
from cxrgen.errors import CxrgenError
from cxrgen.job import job, optional_path

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    selected = SELECTED.read(Path(snakemake.input.selected))
    params, cohort = snakemake.params, snakemake.wildcards["cohort"]
    settings = SplitSettings(**params.settings)
    if settings.train and not selected["findings"].str.strip().any():
        raise CxrgenError(
            f"{cohort} has labels and no reports, so nothing can be trained on it. Set "
            f"cohorts.{cohort}.split to {{train: 0, val: 0, test: 1}}, and list saved systems."
        )
    if params.folds:
        fold = int(Path(snakemake.wildcards["fold"]).name)
        samples = split_fold(selected, settings, params.folds, fold, cohort)
    elif given := read_given_split(optional_path(snakemake.input.split_file), params.split_origin):
        log.info("The split is that of %s.", given.file)
        samples = split_as_given(selected, given, cohort, trains=bool(settings.train))
    else:
        samples = split_studies(selected, settings, cohort)
    SAMPLES.write(samples, Path(snakemake.output.samples))
    terms = pd.DataFrame()
    if settings.train:
        terms = choose_mesh_terms(samples, params.min_mesh_count, cohort)
    MESH_TERMS.write(terms, Path(snakemake.output.mesh_terms))
