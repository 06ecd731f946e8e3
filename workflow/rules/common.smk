# Validate the settings, and name what several rule files share.

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from cxrgen.planning import outputs
from cxrgen.planning.departures import DATA_SECTIONS, SHAPE_SECTIONS
from cxrgen.planning.downloads import asks_mti, fetch_target
from cxrgen.planning.grounded import grounded_images, grounded_weights
from cxrgen.planning.lineup import GROUPS
from cxrgen.config.load import load_config
from cxrgen.planning.paths import BACKBONE, COHORT, DISCRIMINATORS, FEATURES, FILMS, JOINED, MLC
from cxrgen.planning.paths import MODEL, PAGE, REPORT_LABELS, REPORTS, RESULTS, SHEET, SOURCE
from cxrgen.planning.paths import SHEET_KEY, TEMPLATES, figure_files, scored_table_files, table_files
from cxrgen.planning.plan import Plan, any_of, dump, dump_method, resource_digest, rules_digest
from cxrgen.planning.preflight import NO_JAVA_WARNING, check_run
from cxrgen.planning.resources import Needs
from cxrgen.planning.sources import mimic_digest, mimic_places, observation_settings
from cxrgen.sources.settings import BadInputLimits
from cxrgen.errors import CxrgenError
from cxrgen.metrics.java import java_available
from cxrgen.store.keep import before_jobs
from cxrgen.store.records import use_records
from cxrgen.systems.settings import Entry, FloorSystem, MaskedSystem, ReinforcedSystem
from cxrgen.systems.settings import GroundedSystem, SupervisedSystem

try:
    plan = Plan(load_config(config))
    check_run(plan.config, workflow.dag_settings.targets if workflow.dag_settings else [])
except CxrgenError as error:
    raise WorkflowError(str(error)) from None

use_records()
needs = Needs(plan, runs_here=lambda: workflow.is_main_process and workflow.local_exec)
workflow.register_resource("gpu_slot", needs.gpu_slots)

ENVIRONMENT = "../../envs/jobs.yaml"
WITH_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
HAS_JAVA = WITH_CONDA or java_available()
SOURCE_LOGS = SOURCE / "logs"
COHORT_LOGS = COHORT / "logs"
SAMPLES = COHORT / "samples.parquet"
# What every reader writes.
PARSED = {
    "studies": SOURCE / "studies.parquet",
    "films": SOURCE / "films.parquet",
    "set_aside": SOURCE / "set_aside" / "parse.parquet",
}
# Snakemake gives a job fewer if there are fewer cores.
MANY_THREADS = 8


def label_file(job):
    """The file that a source's observations are imported from, if they are."""
    settings = observation_settings(plan.source(job))
    return settings.file and {"path": str(settings.file), "sections": list(settings.sections)}


# `evaluation` is empty for the test split, whose results lie at the top of the cohort's folder.
# `group` is empty for the cohort's own list of systems.
wildcard_constraints:
    source=any_of(plan.config.sources),
    cohort=any_of(plan.config.cohorts),
    system=plan.named(Entry),
    seed=r"0|[1-9]\d*",
    backbone=any_of(plan.backbones),
    views="(frontal/)?",
    part="reports|images",
    evaluation="(validation/)?",
    group=f"(({any_of(GROUPS)})/)?",


onstart:
    try:
        before_jobs(workflow, tell=logger.warning)
    except CxrgenError as error:
        raise WorkflowError(str(error)) from None
    if not HAS_JAVA:
        logger.warning(NO_JAVA_WARNING)
    # Snakemake 9.27's limit on the rate of jobs adds a timer with each job that never ends, and
    # the timers come to fill a core. Its default, 100 a second, is never reached here.
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
