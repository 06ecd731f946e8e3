"""Compute a frozen backbone's features."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job
from cxrgen.models.settings import BackboneSettings
from cxrgen.systems.device import choose_device
from cxrgen.systems.features import cache_features
from cxrgen.systems.gpus import claim_device

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    cache_features(
        Path(snakemake.input.films),
        Path(snakemake.input.backbone),
        BackboneSettings(**snakemake.params.settings),
        choose_device(claim_device(snakemake.config["device"], snakemake.resources)),
        Path(snakemake.output[0]),
        frontal_only=bool(snakemake.wildcards["views"]),
    )
