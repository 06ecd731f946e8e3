"""Write the table of the MLC branch's AUC."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import CONCEPTS, SAMPLES
from cxrgen.results.hou.mlc_table import mlc_table
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    samples = SAMPLES.read(Path(snakemake.input.samples))
    concepts = {
        seed: CONCEPTS.read(Path(path))
        for seed, path in zip(params.seeds, snakemake.input.concepts, strict=True)
    }
    studies = samples[samples["split"] == params.split]
    table = mlc_table(studies, concepts, params.resamples)
    folds = {"folds": count} if (count := studies["fold"].nunique()) > 1 else {}
    heading = Heading.of(params.heading, split=params.split, labeler=params.labeler, **folds)
    write_result_table(table, heading, snakemake.output.mlc)
