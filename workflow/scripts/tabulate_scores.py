"""Write the tables of scores."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job
from cxrgen.metrics.schemas import COMPARISONS, OBSERVATION_SCORES, SCORES, SCORING
from cxrgen.report.published import published
from cxrgen.report.score_tables import (
    clinical_table,
    comparison_table,
    language_table,
    observation_table,
)
from cxrgen.report.table import describe_cohort, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    facts = describe_cohort(
        snakemake.wildcards["cohort"],
        snakemake.params.reader,
        split=snakemake.params.split,
        **SCORING.read(Path(snakemake.input.scoring)).iloc[0],
    )
    scores = SCORES.read(Path(snakemake.input.scores))
    tables = {
        "language": language_table(scores, published(snakemake.params.reader)),
        "clinical": clinical_table(scores),
        "observations": observation_table(
            OBSERVATION_SCORES.read(Path(snakemake.input.observation_scores))
        ),
        "comparisons": comparison_table(COMPARISONS.read(Path(snakemake.input.comparisons))),
    }
    for name, table in tables.items():
        write_table(table, facts, snakemake.output[name])
