"""Compute a frozen backbone's features of a cohort's films, and write their index."""

from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from cxrgen.methods.features import FeatureCache
from cxrgen.models.backbones import VIEWS, FrozenBackbone
from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.device import choose_device, claim_device
from cxrgen.runtime.job import job
from cxrgen.runtime.shards import SHARDS, IndexedArray
from cxrgen.training.weights import load_weights

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    device = choose_device(claim_device(snakemake.config["device"], snakemake.resources))
    backbone = FrozenBackbone(BackboneSettings(**snakemake.params.settings)).to(device)
    weights, views = Path(snakemake.input.backbone), 1 if snakemake.wildcards["views"] else VIEWS
    load_weights(backbone.network, weights)
    indexes, computed = [], 0
    # A job that pools the same network in another way waits, and then finds its work done.
    with FileLock(Path(snakemake.params.cache, SHARDS, f"{weights.stem}.lock")):
        for films in IndexedArray.read(Path(snakemake.input.films)).parts:
            cache = FeatureCache(films.cache)
            indexes.append(cache.index(backbone, weights, films, views))
            computed += cache.computed
    IndexedArray.join(indexes).write(Path(snakemake.output[0]))
    log.info("The network read %d films. The others were in the cache.", computed)
