"""Label a source's studies with the 14 observations."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.labels.observation_methods import label_source
from cxrgen.labels.observations import OBSERVATION_LABELS
from cxrgen.labels.settings import ObservationSettings
from cxrgen.runtime.device import confine_to_device
from cxrgen.runtime.job import job, optional_path
from cxrgen.sources.schemas import STUDIES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    confine_to_device(snakemake.config["device"], snakemake.resources)
    studies = STUDIES.read(Path(snakemake.input.studies))
    settings = ObservationSettings(**snakemake.params.settings)
    manifest = optional_path(snakemake.params.manifest)
    names, layout = snakemake.params.label_names, snakemake.params.layout
    labels, notes = label_source(studies, settings, manifest, names, layout)
    OBSERVATION_LABELS.write(labels, Path(snakemake.output[0]), notes)
    for note in notes:
        log.info("%s", note)
