# cxrgen: from chest X-ray collections to trained report generators and their scores.

from snakemake.utils import min_version

from cxrgen.job import logged_error

min_version("9.27")


configfile: Path(workflow.basedir) / "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/labels.smk"
include: "workflow/rules/cohort.smk"
include: "workflow/rules/images.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/grounded.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"


onerror:
    # Snakemake's own report buries a job's message. It deletes a job's log before starting the
    # job, so what a failed job's log says is of this run.
    files = {Path(file) for failed in workflow.scheduler.failed for file in failed.log}
    for message in filter(None, map(logged_error, sorted(files))):
        logger.error(f"\n{message}\n")


rule all:
    """Train every system, score it on the test split, and make the tables, figures and page."""
    default_target: True
    input:
        outputs.default_target(plan),


rule fetch:
    """Download all that the default target needs, so that the rest can run without a network."""
    input:
        lambda _: fetch_target(plan),


rule data:
    """Select and split each cohort, and describe it. Trains nothing."""
    input:
        outputs.data_target(plan),


rule validation:
    """Train every system and score it on the validation split, leaving the test split alone."""
    input:
        outputs.validation_target(plan),


# table1 to table5, figure5 to figure9, hrgr_metrics, hrgr_abnormalities, hrgr_templates,
# hit_sheet and page. See docs/outputs.md.
for target, files in outputs.named_targets(plan).items():

    rule:
        name:
            target
        input:
            files,
