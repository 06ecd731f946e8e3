"""Read ChestX-ray14, CheXpert Plus or ReXGradient."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.images.bad_input import Limit
from cxrgen.runtime.job import job
from cxrgen.sources.manifest import parse_manifest
from cxrgen.sources.public import MANIFEST, list_films
from cxrgen.sources.schemas import SPLITS

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params, output = snakemake.params, snakemake.output
    films, absent = list_films(params.reader, Path(params.root))
    MANIFEST.write(films, Path(output.manifest))
    parsed = parse_manifest(Path(output.manifest), folder=Path())
    parsed.problems.stop_at_errors()
    set_aside = pd.concat([parsed.collection.set_aside, pd.DataFrame(absent)])
    collection = replace(parsed.collection, set_aside=set_aside)
    collection.check(*(Limit(**limit) for limit in params.limits))
    collection.write(output.studies, output.films, output.set_aside)
    SPLITS.write(parsed.splits, Path(output.split))
