"""Score every system and seed of a cohort."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.added import by_source
from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.exports.groups import read_groups
from cxrgen.labels.observations import OBSERVATION_LABELS
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.schemas import REPORTS
from cxrgen.metrics.settings import ScoringSettings
from cxrgen.plugins.part import Part
from cxrgen.runtime.device import confine_to_device
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    confine_to_device(snakemake.config["device"], snakemake.resources)
    files, runs = snakemake.input, []
    paths = zip(files.reports, files.reference_labels, files.generated_labels, strict=True)
    for (system, seed), of_run in zip(snakemake.params.runs, paths, strict=True):
        reports, true, generated = map(Path, of_run)
        labels = OBSERVATION_LABELS.read(true), OBSERVATION_LABELS.read(generated)
        remarks = REPORTS.notes(reports), REPORTS.readings(reports)
        runs.append(Run(system, seed, REPORTS.read(reports), *labels, *remarks))
    # Another source's reports are left out, so that `also_train_on` changes no reference's tokens.
    training = [
        text
        for file in snakemake.input.training
        for text in by_source(SAMPLES.read(Path(file)))[""].query("split == 'train'")["findings"]
    ]
    settings, columns = ScoringSettings(**snakemake.params.settings), None
    if files.groups:
        scored = runs[0].reports["study_id"]
        studies = SAMPLES.read(Path(files.samples)).set_index("study_id").loc[scored].reset_index()
        columns = read_groups(Path(files.groups), snakemake.params.encoding, studies, settings.by)
    result = evaluate(
        runs,
        snakemake.params.baselines,
        settings,
        snakemake.params.meteor,
        snakemake.params.rules and Path(snakemake.params.rules),
        plugins={
            name: Part(plugin["location"], file=Path(plugin["file"]))
            for name, plugin in snakemake.params.plugins.items()
        },
        labeler=snakemake.params.labeler,
        training=training,
        unfitted=snakemake.params.unfitted,
        floors=snakemake.params.floors,
        columns=columns,
    )
    result.write(snakemake.output)
