"""Store a backbone's starting weights."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.job import job
from cxrgen.training.pretrained import store_backbone

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    store_backbone(BackboneSettings(**snakemake.params.settings), Path(snakemake.output[0]))
