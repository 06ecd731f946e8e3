"""Tag a source's studies with MeSH terms."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.data.schemas import STUDIES
from cxrgen.job import job
from cxrgen.labels.mesh_methods import tag_studies
from cxrgen.labels.schemas import MESH_LABELS
from cxrgen.labels.settings import MeshSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    studies = STUDIES.read(Path(snakemake.input.studies))
    terms = tag_studies(studies, MeshSettings(**snakemake.params.settings))
    MESH_LABELS.write(terms, Path(snakemake.output[0]))
