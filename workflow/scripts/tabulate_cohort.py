"""Write the funnel and the label counts."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.cohorts.schemas import FUNNEL, MESH_TERMS, SAMPLES
from cxrgen.images.schemas import SET_ASIDE
from cxrgen.labels.outside.collection_labels import has_reports
from cxrgen.results.cohort_tables import funnel_table, label_table
from cxrgen.results.published import published
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job, optional_path
from cxrgen.text.vocabulary import SPECIAL_TOKENS, Vocabulary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    paper = published(snakemake.params.heading["reader"])
    samples = SAMPLES.read(Path(snakemake.input.samples))
    labeler = snakemake.params.labeler if has_reports(samples) else "the collection's own"
    heading = Heading.of(snakemake.params.heading, labeler=labeler)
    lists = [*snakemake.input.set_aside, snakemake.input.broken_films]
    set_aside = pd.concat(SET_ASIDE.read(Path(path)) for path in lists)
    sizes = {}
    if vocabulary := optional_path(snakemake.input.vocabulary):  # None if all is test.
        sizes["words"] = len(Vocabulary.read(vocabulary)) - len(SPECIAL_TOKENS)
        sizes["MeSH terms"] = len(MESH_TERMS.read(Path(snakemake.input.mesh_terms)))
    steps = Path(snakemake.input.funnel)
    notes = FUNNEL.notes(steps)
    funnel = funnel_table(FUNNEL.read(steps), samples, set_aside, sizes, paper, notes)
    write_result_table(funnel, heading, snakemake.output.funnel)
    write_result_table(label_table(samples, paper, notes), heading, snakemake.output.labels)
