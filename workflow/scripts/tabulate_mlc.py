"""Write the table of the MLC branch's AUC."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.data.cohort_schemas import CONCEPTS, SAMPLES
from cxrgen.job import job
from cxrgen.report.mlc_table import mlc_table
from cxrgen.report.table import describe_cohort, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    split = snakemake.params.split
    facts = describe_cohort(
        snakemake.wildcards["cohort"],
        snakemake.params.reader,
        split=split,
        labeler=snakemake.params.labeler,
    )
    samples = SAMPLES.read(Path(snakemake.input.samples))
    concepts = {
        seed: CONCEPTS.read(Path(path))
        for seed, path in zip(snakemake.params.seeds, snakemake.input.concepts, strict=True)
    }
    write_table(
        mlc_table(samples[samples["split"] == split], concepts), facts, snakemake.output.mlc
    )
