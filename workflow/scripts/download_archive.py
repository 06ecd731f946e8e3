"""Fetch one archive."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.runtime.job import job
from cxrgen.sources.download import OFFICIAL_CHECKSUMS, download

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    url = snakemake.params.url
    download(url, Path(snakemake.output[0]), snakemake.params.sha256 or OFFICIAL_CHECKSUMS.get(url))
