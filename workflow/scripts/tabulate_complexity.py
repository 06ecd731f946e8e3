"""Write the table of parameters and FLOPs."""

from typing import TYPE_CHECKING

from cxrgen.methods.interface import Inputs
from cxrgen.methods.supervised.method import SupervisedSettings
from cxrgen.results.hou.complexity import system_costs
from cxrgen.results.hou.complexity_table import complexity_table
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job, named_files

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    costs = {}
    for name, counted in snakemake.params.systems.items():
        system = SupervisedSettings(**counted["settings"]).build(
            Inputs(named_files(snakemake.input))
        )
        costs[name] = list(system_costs(system.eval(), counted["discriminators"]))
    write_result_table(
        complexity_table(costs), Heading.of(snakemake.params.heading), snakemake.output
    )
