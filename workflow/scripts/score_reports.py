"""Score every system and seed of a cohort."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.job import job
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.schemas import COMPARISONS, OBSERVATION_SCORES, SCORES, SCORING
from cxrgen.metrics.settings import ScoringSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    files = zip(
        snakemake.input.reports,
        snakemake.input.reference_labels,
        snakemake.input.generated_labels,
        strict=True,
    )
    runs = [
        Run(system, seed, *map(Path, paths))
        for (system, seed), paths in zip(snakemake.params.runs, files, strict=True)
    ]
    result = evaluate(
        runs,
        snakemake.params.baselines,
        ScoringSettings(**snakemake.params.settings),
        snakemake.params.meteor,
        snakemake.params.rules and Path(snakemake.params.rules),
    )
    SCORES.write(result.scores, Path(snakemake.output.scores))
    OBSERVATION_SCORES.write(result.observation_scores, Path(snakemake.output.observation_scores))
    COMPARISONS.write(result.comparisons, Path(snakemake.output.comparisons))
    facts = {
        "tokens": result.tokens,
        "labeler": snakemake.params.labeler,
        "studies": result.studies,
    }
    SCORING.write(pd.DataFrame([facts]), Path(snakemake.output.scoring))
