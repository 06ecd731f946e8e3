"""Write the table of templates."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.data.cohort_schemas import SAMPLES
from cxrgen.job import job
from cxrgen.report.hrgr_tables import template_table
from cxrgen.report.table import Heading
from cxrgen.report.table_files import write_table
from cxrgen.text.template_file import TEMPLATES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    train = SAMPLES.read(Path(snakemake.input.samples)).query("split == 'train'")
    table = template_table(TEMPLATES.read(Path(snakemake.input.templates)), len(train))
    heading = Heading.of(snakemake.params.heading, split="train", labeler="builtin")
    write_table(table, heading, snakemake.output)
