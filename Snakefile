"""cxrgen: from chest X-ray collections to trained report generators and their scores."""

from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir) / "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/labels.smk"
include: "workflow/rules/cohort.smk"
include: "workflow/rules/images.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/tables.smk"


rule data:
    """Select and split each cohort, and describe it. Trains nothing."""
    input:
        expand(rules.tabulate_cohort.output, cohort=plan.config.run),


rule validation:
    """Train every system and score it on the validation split, leaving the test split alone."""
    input:
        expand(rules.tabulate_scores.output, cohort=plan.config.run, evaluation="validation/"),
        expand(rules.tabulate_mlc.output, cohort=plan.config.run, evaluation="validation/"),


rule all:
    """Train every system and score it on the test split."""
    default_target: True
    input:
        rules.data.input,
        expand(rules.tabulate_scores.output, cohort=plan.config.run, evaluation=""),
        expand(rules.tabulate_mlc.output, cohort=plan.config.run, evaluation=""),
