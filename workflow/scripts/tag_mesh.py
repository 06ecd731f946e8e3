"""Tag a source's studies with MeSH terms."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.labels.mesh.methods import tag_studies
from cxrgen.labels.observations import MESH_LABELS
from cxrgen.labels.settings import MeshSettings
from cxrgen.runtime.job import job
from cxrgen.sources.schemas import STUDIES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    studies = STUDIES.read(Path(snakemake.input.studies))
    settings, output = MeshSettings(**snakemake.params.settings), Path(snakemake.output[0])
    # Not an output of the rule, which Snakemake would delete when the job fails.
    mti_cache = output.with_name("mti_cache")
    MESH_LABELS.write(tag_studies(studies, settings, snakemake.params.reader, mti_cache), output)
