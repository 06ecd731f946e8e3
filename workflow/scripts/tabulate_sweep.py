"""Write the table of the lambda sweep."""

from typing import TYPE_CHECKING

from cxrgen.results.hou.variation_tables import sweep_table
from cxrgen.results.scores import Scores
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scores = Scores(snakemake.input, list(params.weights), params.floors)
    heading = scores.heading(params.heading, params.split)
    write_result_table(sweep_table(scores, params.weights), heading, snakemake.output)
