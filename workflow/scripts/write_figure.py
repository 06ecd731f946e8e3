"""Write the figure of a rule `plot_*`, which names the function that draws it."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from cxrgen.results.figures import write_figure
from cxrgen.results.rule_job import RuleJob
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    plot = resolve_name(snakemake.params.function)
    write_figure(plot, RuleJob(snakemake.input, snakemake.params), snakemake.output)
