"""Write the funnel and the label counts."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.data.cohort_schemas import FUNNEL, MESH_TERMS, SAMPLES
from cxrgen.data.schemas import SET_ASIDE
from cxrgen.job import job
from cxrgen.report.cohort_tables import funnel_table, label_table
from cxrgen.report.published import published
from cxrgen.report.table import describe_cohort, write_table
from cxrgen.text.vocabulary import SPECIAL_TOKENS, Vocabulary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    facts = describe_cohort(
        snakemake.wildcards["cohort"], snakemake.params.reader, labeler=snakemake.params.labeler
    )
    paper = published(snakemake.params.reader)
    samples = SAMPLES.read(Path(snakemake.input.samples))
    set_aside = pd.concat(SET_ASIDE.read(Path(path)) for path in snakemake.input.set_aside)
    sizes = {
        "words": len(Vocabulary.read(Path(snakemake.input.vocabulary))) - len(SPECIAL_TOKENS),
        "MeSH terms": len(MESH_TERMS.read(Path(snakemake.input.mesh_terms))),
    }
    funnel = FUNNEL.read(Path(snakemake.input.funnel))
    write_table(
        funnel_table(funnel, samples, set_aside, sizes, paper), facts, snakemake.output.funnel
    )
    write_table(label_table(samples, paper), facts, snakemake.output.labels)
