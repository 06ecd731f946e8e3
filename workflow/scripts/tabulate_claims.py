"""Write the table of claims."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.metrics.hrgr.abnormalities import AbnormalityTerms
from cxrgen.metrics.hrgr.term_tests import TermTests
from cxrgen.metrics.schemas import REPORTS
from cxrgen.results.claims import claims_table
from cxrgen.results.scores import Scores
from cxrgen.results.settings import ClaimSettings
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job, optional_path

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params, files = snakemake.params, snakemake.input
    scores, terms = Scores(files, params.systems, params.floors), None
    if samples := optional_path(files.samples):
        train = SAMPLES.read(samples).query("split == 'train'")
        paths = dict(zip(map(tuple, params.runs), files.reports, strict=True))
        reports = {run: REPORTS.read(Path(paths[run])) for run in scores.runs}
        found = AbnormalityTerms(list(train["findings"]))
        terms = TermTests(found, reports, params.resamples, scores.evaluation.unfitted)
    claims = {name: ClaimSettings(**claim) for name, claim in params.claims}
    heading = scores.heading(params.heading, params.split)
    write_result_table(claims_table(scores, claims, terms), heading, snakemake.output.claims)
