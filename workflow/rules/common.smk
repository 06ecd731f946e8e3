"""Validate the settings, and name the paths that several rule files share."""

from snakemake.exceptions import WorkflowError

from cxrgen.bundle import RESOURCES
from cxrgen.config.load import load_config
from cxrgen.config.plan import BACKBONE, COHORT, FEATURES, FILMS, MODEL, RESULTS, SOURCE
from cxrgen.config.plan import Plan, any_of, dump, dump_method, rules_digest, table_files
from cxrgen.config.preflight import NO_JAVA_WARNING, check_run
from cxrgen.errors import CxrgenError
from cxrgen.metrics.java import java_available
from cxrgen.provenance.digests import content_digest

try:
    plan = Plan(load_config(config))
    check_run(plan.config, workflow.dag_settings.targets if workflow.dag_settings else [])
except CxrgenError as error:
    raise WorkflowError(str(error)) from None

ENVIRONMENT = "../../envs/cxrgen.yaml"
SOURCE_LOGS = SOURCE / "logs"
COHORT_LOGS = COHORT / "logs"
SAMPLES = COHORT / "samples.parquet"
MLC = COHORT / "stages" / "mlc" / "seed{seed}"
DISCRIMINATORS = COHORT / "stages" / "discriminators" / "{system}" / "seed{seed}"
# Snakemake gives a job fewer if there are fewer cores.
MANY_THREADS = 8


# `evaluation` is empty for the test split, whose results lie at the top of the cohort's folder.
wildcard_constraints:
    source=any_of(plan.config.sources),
    cohort=any_of(plan.config.cohorts),
    system=any_of(plan.config.systems),
    seed=r"0|[1-9]\d*",
    backbone=any_of(plan.backbones),
    part="reports|images",
    evaluation="(validation/)?",


onstart:
    if not java_available():
        logger.warning(NO_JAVA_WARNING)
