"""Write the table of templates."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.job import job
from cxrgen.results.hrgr.tables import template_table
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_table
from cxrgen.text.template_file import TEMPLATES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

MIN_REPORTS_SHOWN = 5

with job(snakemake.log[0]):
    train = SAMPLES.read(Path(snakemake.input.samples)).query("split == 'train'")
    templates = TEMPLATES.read(Path(snakemake.input.templates))
    # Tables get passed on, and a wording that few reports share could be one patient's.
    templates.loc[templates["reports"] < MIN_REPORTS_SHOWN, "sentence"] = "(a rare wording)"
    table = template_table(templates, len(train))
    heading = Heading.of(snakemake.params.heading, split="train", labeler="builtin")
    write_table(table, heading, snakemake.output)
