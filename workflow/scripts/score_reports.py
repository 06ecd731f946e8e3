"""Score every system and seed of a cohort."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.settings import ScoringSettings
from cxrgen.plugins.part import Part
from cxrgen.runtime.gpus import confine_to_device
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    confine_to_device(snakemake.config["device"], snakemake.resources)
    files = zip(
        snakemake.input.reports,
        snakemake.input.reference_labels,
        snakemake.input.generated_labels,
        strict=True,
    )
    runs = [
        Run(system, seed, Path(reports), Path(true), Path(generated))
        for (system, seed), (reports, true, generated) in zip(
            snakemake.params.runs, files, strict=True
        )
    ]
    training = [
        text
        for file in snakemake.input.training
        for text in SAMPLES.read(Path(file)).query("split == 'train'")["findings"]
    ]
    result = evaluate(
        runs,
        snakemake.params.baselines,
        ScoringSettings(**snakemake.params.settings),
        snakemake.params.meteor,
        snakemake.params.rules and Path(snakemake.params.rules),
        plugins={
            name: Part(plugin["location"], file=Path(plugin["file"]))
            for name, plugin in snakemake.params.plugins.items()
        },
        labeler=snakemake.params.labeler,
        training=training,
        unfitted=snakemake.params.unfitted,
    )
    result.write(snakemake.output)
