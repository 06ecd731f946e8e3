"""Label generated reports and their references."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.labels.observation_methods import label_reports
from cxrgen.labels.observations import OBSERVATION_LABELS
from cxrgen.labels.settings import LabelerSettings
from cxrgen.metrics.schemas import REPORTS
from cxrgen.runtime.device import confine_to_device
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    confine_to_device(snakemake.config["device"], snakemake.resources)
    reports = REPORTS.read(Path(snakemake.input.reports))
    settings = LabelerSettings(**snakemake.params.settings)
    has_references = (reports["reference"] != "").any()
    given = None if has_references else OBSERVATION_LABELS.read(Path(snakemake.input.observations))
    for side, labels in label_reports(reports, settings, given).items():
        OBSERVATION_LABELS.write(labels, Path(snakemake.output[side]))
