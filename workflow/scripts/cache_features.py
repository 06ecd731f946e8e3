"""Put a frozen backbone's features of a cohort's films in one array."""

from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from tqdm import tqdm

from cxrgen.artifacts.arrays import map_array, write_array
from cxrgen.methods.features import FeatureCache
from cxrgen.models.backbones import VIEWS, FrozenBackbone
from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.device import choose_device
from cxrgen.runtime.gpus import claim_device
from cxrgen.runtime.job import job
from cxrgen.training.packed import in_batches
from cxrgen.training.weights import load_weights

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    device = choose_device(claim_device(snakemake.config["device"], snakemake.resources))
    backbone = FrozenBackbone(BackboneSettings(**snakemake.params.settings)).to(device)
    load_weights(backbone.network, Path(snakemake.input.backbone))
    films = map_array(Path(snakemake.input.films))[
        :, : 1 if snakemake.wildcards["views"] else VIEWS
    ]
    cache = FeatureCache(Path(snakemake.params.cache))
    # A job that pools the same network in another way waits, and then finds its work done.
    with FileLock(cache.network(backbone).folder.with_suffix(".lock")):
        batches = tqdm(list(in_batches(len(films))), desc="Features", unit="batch")
        blocks = (cache(backbone, films[rows]) for rows in batches)
        write_array(blocks, len(films), Path(snakemake.output[0]))
    log.info("The network read %d films. The others were in the cache.", cache.computed)
