"""Write a system's reports for one split."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job
from cxrgen.metrics.schemas import REPORTS
from cxrgen.systems.device import choose_device
from cxrgen.systems.folder import load_system
from cxrgen.training.generation import write_reports
from cxrgen.training.studies import GeneratorInputs, ReportedStudies

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    device = choose_device(snakemake.config["device"])
    generator = load_system(Path(snakemake.input.model)).generator.to(device)
    studies = ReportedStudies(
        GeneratorInputs.of(snakemake.input), snakemake.params.split, generator.vocabulary, device
    )
    reports = studies.table.assign(
        reference=studies.table["findings"], generated=write_reports(generator, studies)
    )
    REPORTS.write(reports, Path(snakemake.output[0]))
