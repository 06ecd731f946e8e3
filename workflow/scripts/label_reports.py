"""Label generated reports and their references."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job
from cxrgen.labels.observation_methods import label_texts
from cxrgen.labels.schemas import OBSERVATION_LABELS
from cxrgen.labels.settings import LabelerSettings
from cxrgen.metrics.schemas import REPORTS

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    reports = REPORTS.read(Path(snakemake.input.reports))
    for side in ("reference", "generated"):
        labels = label_texts(list(reports[side]), LabelerSettings(**snakemake.params.settings))
        OBSERVATION_LABELS.write(
            labels.assign(study_id=reports["study_id"]), Path(snakemake.output[side])
        )
