"""Write the table of templates."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.results.hrgr.tables import template_table
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job
from cxrgen.text.template_file import TEMPLATES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    train = SAMPLES.read(Path(snakemake.input.samples)).query("split == 'train'")
    table = template_table(TEMPLATES.read(Path(snakemake.input.templates)), len(train))
    heading = Heading.of(snakemake.params.heading, split="train", labeler="builtin")
    write_result_table(table, heading, snakemake.output)
