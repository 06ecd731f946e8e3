"""Write a cohort's two pages."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.labels.observations import OBSERVATION_LABELS, binarize
from cxrgen.metrics.schemas import REPORTS
from cxrgen.results.marks import findings_of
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
    true, *generated = (
        OBSERVATION_LABELS.read(Path(path)) for path in (*files.true_labels, *files.labels)
    )
    true_findings, *stated = (
        findings_of(labels["study_id"], binarize(labels, uncertain_is_positive))
        for labels in (true, *generated)
    )
    systems = {
        system: SystemReports(REPORTS.read(Path(path)), findings)
        for system, path, findings in zip(settings["systems"], files.reports, stated, strict=True)
    }
    studies = browsed_studies(
        SAMPLES.read(Path(files.samples)).query("split == 'test'"),
        open_array(Path(files.films)),
        true_findings,
        systems,
        PageSettings(**settings["cohort"]["page"]),
        true,
    )
    tables, figures = [*map(Path, files.tables)], [*map(Path, files.figures)]
    scores = Scores(files, snakemake.params.systems, snakemake.params.floors)
    write_page(scores, tables, figures, studies, settings, Path(snakemake.output[0]))
