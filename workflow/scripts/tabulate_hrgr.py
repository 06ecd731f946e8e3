"""Write HRGR's tables of automatic metrics and of abnormalities."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.metrics.hrgr.abnormalities import AbnormalityTerms
from cxrgen.metrics.hrgr.hit import hit_rates
from cxrgen.metrics.schemas import REPORTS, SHEET_KEY
from cxrgen.results.hrgr.tables import abnormality_table, automatic_table
from cxrgen.results.published import published
from cxrgen.results.scores import Scores
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job, optional_path

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params, files = snakemake.params, snakemake.input
    scores = Scores(files, params.systems, params.floors)
    heading = scores.heading(params.heading, params.split)
    paper = published(params.heading["reader"])
    paths = dict(zip(map(tuple, params.runs), files.reports, strict=True))
    reports = {run: REPORTS.read(Path(paths[run])) for run in scores.runs}
    write_result_table(automatic_table(scores, reports, paper), heading, snakemake.output.hrgr)

    train = SAMPLES.read(Path(files.samples)).query("split == 'train'")
    terms, hits = AbnormalityTerms(list(train["findings"])), {}
    if key := optional_path(files.key):
        hits = hit_rates([*map(Path, files.sheets)], SHEET_KEY.read(key), params.resamples)
    table = abnormality_table(scores, reports, terms, hits, params.resamples, paper)
    write_result_table(table, heading, snakemake.output.abnormalities)
