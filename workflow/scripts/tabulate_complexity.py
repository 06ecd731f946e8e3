"""Write the table of parameters and FLOPs."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import MESH_TERMS
from cxrgen.job import job, optional_path
from cxrgen.results.hou.complexity_table import complexity_table
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_table
from cxrgen.systems.complexity import system_costs
from cxrgen.systems.system import Architecture, System
from cxrgen.text.template_file import TEMPLATES, group_variants
from cxrgen.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    vocabulary = Vocabulary.read(Path(snakemake.input.vocabulary))
    terms = list(MESH_TERMS.read(Path(snakemake.input.mesh_terms))["term"])
    mined = optional_path(snakemake.input.templates)
    costs = {}
    for name, counted in snakemake.params.systems.items():
        templates = group_variants(TEMPLATES.read(mined)) if mined and counted["templates"] else []
        system = System(
            Architecture(**counted["architecture"], mesh_terms=terms), vocabulary, templates
        )
        costs[name] = list(system_costs(system.eval(), counted["discriminators"]))
    write_table(complexity_table(costs), Heading.of(snakemake.params.heading), snakemake.output)
