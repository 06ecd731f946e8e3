"""Write the sheet for human evaluation, and its key."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.artifacts.spreadsheet import write_csv
from cxrgen.metrics.hrgr import draw_sheet
from cxrgen.metrics.schemas import REPORTS, SHEET_KEY
from cxrgen.results.settings import HumanEvaluation
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = HumanEvaluation(**snakemake.params.settings)
    reports = {
        system: REPORTS.read(Path(path))
        for system, path in zip(settings.systems, snakemake.input.reports, strict=True)
    }
    sheet, key = draw_sheet(reports, settings.studies, settings.seed)
    write_csv(sheet, Path(snakemake.output.sheet))
    SHEET_KEY.write(key, Path(snakemake.output.key))
