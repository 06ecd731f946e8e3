"""Write the funnel and the label counts."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.cohorts.schemas import FUNNEL, MESH_TERMS, SAMPLES
from cxrgen.images.schemas import SET_ASIDE
from cxrgen.job import job
from cxrgen.results.cohort_tables import funnel_table, label_table
from cxrgen.results.published import published
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_table
from cxrgen.text.vocabulary import SPECIAL_TOKENS, Vocabulary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    heading = Heading.of(snakemake.params.heading, labeler=snakemake.params.labeler)
    paper = published(snakemake.params.heading["reader"])
    samples = SAMPLES.read(Path(snakemake.input.samples))
    lists = [*snakemake.input.set_aside, snakemake.input.broken_films]
    set_aside = pd.concat(SET_ASIDE.read(Path(path)) for path in lists)
    sizes = {
        "words": len(Vocabulary.read(Path(snakemake.input.vocabulary))) - len(SPECIAL_TOKENS),
        "MeSH terms": len(MESH_TERMS.read(Path(snakemake.input.mesh_terms))),
    }
    funnel = funnel_table(
        FUNNEL.read(Path(snakemake.input.funnel)), samples, set_aside, sizes, paper
    )
    write_table(funnel, heading, snakemake.output.funnel)
    write_table(label_table(samples, paper), heading, snakemake.output.labels)
