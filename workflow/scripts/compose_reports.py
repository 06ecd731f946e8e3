"""Write the reports of `grounded` for one split."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.grounded.folder import load_grounded
from cxrgen.job import job
from cxrgen.metrics.schemas import REPORTS
from cxrgen.training.grounded_splits import read_split, write_grounded
from cxrgen.training.report_table import table_of

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    studies = read_split(snakemake.input.samples, snakemake.params.split, snakemake.input.images)
    reports = write_grounded(load_grounded(Path(snakemake.input.model)), studies)
    REPORTS.write(table_of(reports, studies[0]), Path(snakemake.output[0]))
