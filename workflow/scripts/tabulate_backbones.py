"""Write the table of the backbone grid."""

from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import CONCEPTS, SAMPLES
from cxrgen.results.hou.mlc_table import MEAN, mlc_areas
from cxrgen.results.hou.variation_tables import backbone_table
from cxrgen.results.scores import Scores
from cxrgen.results.table_files import write_result_table
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scores = Scores(snakemake.input, list(params.backbones), params.floors)
    samples = SAMPLES.read(Path(snakemake.input.samples))
    studies = samples[samples["split"] == params.split]
    areas = {
        run: mlc_areas(studies, CONCEPTS.read(Path(path)), params.resamples)[MEAN]
        for run, path in zip(
            product(params.backbones, params.seeds), snakemake.input.concepts, strict=True
        )
    }
    table = backbone_table(scores, params.backbones, areas)
    write_result_table(table, scores.heading(params.heading, params.split), snakemake.output)
