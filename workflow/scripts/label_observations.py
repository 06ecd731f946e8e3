"""Label a source's studies with the 14 observations."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job
from cxrgen.labels.observation_methods import label_studies
from cxrgen.labels.schemas import OBSERVATION_LABELS
from cxrgen.labels.settings import ObservationSettings
from cxrgen.sources.schemas import STUDIES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    studies = STUDIES.read(Path(snakemake.input.studies))
    labels = label_studies(studies, ObservationSettings(**snakemake.params.settings))
    OBSERVATION_LABELS.write(labels, Path(snakemake.output[0]))
