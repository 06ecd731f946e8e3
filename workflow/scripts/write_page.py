"""Write a cohort's two pages."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.metrics.schemas import REPORTS
from cxrgen.results.marks import read_blank_observations, read_findings
from cxrgen.results.page.document import write_page
from cxrgen.results.page.studies import SystemReports, browsed_studies
from cxrgen.results.scores import Scores
from cxrgen.results.settings import PageSettings
from cxrgen.runtime.job import job
from cxrgen.runtime.shards import open_array

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings, files = snakemake.params.settings, snakemake.input
    uncertain_is_positive = settings["cohort"]["scoring"]["uncertain_is_positive"]
    systems = {
        system: SystemReports(
            REPORTS.read(Path(reports)), read_findings(Path(labels), uncertain_is_positive)
        )
        for system, reports, labels in zip(
            settings["systems"], files.reports, files.labels, strict=True
        )
    }
    studies = browsed_studies(
        SAMPLES.read(Path(files.samples)).query("split == 'test'"),
        open_array(Path(files.films)),
        read_findings(Path(files.true_labels[0]), uncertain_is_positive),
        systems,
        PageSettings(**settings["cohort"]["page"]),
        read_blank_observations(Path(files.true_labels[0])),
    )
    tables, figures = [*map(Path, files.tables)], [*map(Path, files.figures)]
    scores = Scores(files, snakemake.params.systems, snakemake.params.floors)
    write_page(scores, tables, figures, studies, settings, Path(snakemake.output[0]))
