# cxrgen: from chest X-ray collections to trained report generators and their scores.


configfile: Path(workflow.basedir) / "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/labels.smk"
include: "workflow/rules/cohort.smk"
include: "workflow/rules/images.smk"
include: "workflow/rules/systems.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"


onerror:
    for message in take_errors():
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
# claims, hit_sheet and page. See docs/outputs.md.
for target, files in outputs.named_targets(plan).items():

    rule:
        name:
            target
        input:
            files,
