"""Write the tables of scores."""

from typing import TYPE_CHECKING

from cxrgen.results.published import published
from cxrgen.results.score_tables import score_tables
from cxrgen.results.scores import Scores
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scores = Scores(snakemake.input, params.systems, params.floors)
    tables = score_tables(scores, published(params.heading["reader"]))
    for name, table in tables.items():
        write_result_table(
            table, scores.heading(params.heading, params.split), snakemake.output[name]
        )
