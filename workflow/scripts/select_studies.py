"""Select a cohort's studies."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.data.cohort_schemas import EXCLUDED, FUNNEL, SELECTED
from cxrgen.data.schemas import STUDIES, VIEWS
from cxrgen.data.selection import select_studies
from cxrgen.data.settings import SelectionSettings
from cxrgen.data.split_file import read_split_file
from cxrgen.job import job, optional_path
from cxrgen.labels.schemas import MESH_LABELS, OBSERVATION_LABELS

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    split_file = optional_path(snakemake.input.split_file)
    selection = select_studies(
        STUDIES.read(Path(snakemake.input.studies)),
        VIEWS.read(Path(snakemake.input.views)),
        OBSERVATION_LABELS.read(Path(snakemake.input.observations)),
        MESH_LABELS.read(Path(snakemake.input.mesh)),
        SelectionSettings(**snakemake.params.settings),
        read_split_file(split_file) if split_file else None,
    )
    SELECTED.write(selection.selected, Path(snakemake.output.selected))
    FUNNEL.write(selection.funnel, Path(snakemake.output.funnel))
    EXCLUDED.write(selection.excluded, Path(snakemake.output.excluded))
    log.info("%s", selection.funnel.to_string(index=False))
