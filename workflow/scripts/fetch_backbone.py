"""Store a backbone's starting weights."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job
from cxrgen.methods.films.pretrained import store_backbone
from cxrgen.models.settings import BackboneSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    store_backbone(BackboneSettings(**snakemake.params.settings), Path(snakemake.output[0]))
