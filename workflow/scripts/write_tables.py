"""Write the tables of a rule `tabulate_*`, which names the function that makes them."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from cxrgen.results.rule_job import RuleJob
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    tabulate = resolve_name(snakemake.params.function)
    tables, heading = tabulate(RuleJob(snakemake.input, snakemake.params))
    for name, table in tables.items():
        write_result_table(table, heading, snakemake.output[name])
