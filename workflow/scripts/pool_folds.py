"""Put together each fold's samples of one split, or their concepts."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.cohorts.schemas import CONCEPTS, SAMPLES
from cxrgen.runtime.job import job, named_files

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    files, output = named_files(snakemake.input), Path(snakemake.output[0])
    folds = [
        fold[fold["split"] == snakemake.params.split]
        for fold in map(SAMPLES.read, files["samples"])
    ]
    if "concepts" in files:
        pairs = zip(folds, map(CONCEPTS.read, files["concepts"]), strict=True)
        folds = [studies.merge(concepts, on="study_id") for studies, concepts in pairs]
    (CONCEPTS if "concepts" in files else SAMPLES).write(
        pd.concat(folds).sort_values("image_row"), output
    )
