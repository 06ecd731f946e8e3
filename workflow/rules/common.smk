# Validate the settings, and name what several rule files share.

import os

from snakemake.exceptions import WorkflowError

from cxrgen.planning.config.load import load_config, read_settings
from cxrgen.errors import CxrgenError
from cxrgen.runtime.job import named_files, take_errors
from cxrgen.methods.side_files import write_side_files
from cxrgen.metrics.java import java_available
from cxrgen.planning import added, outputs, paths
from cxrgen.planning.departures import DATA_SECTIONS, SHAPE_SECTIONS
from cxrgen.planning.preflight import asks_mti, fetch_target
from cxrgen.planning.lineup import GROUPS
from cxrgen.planning.paths import COHORT, FILMS, FOLD_SAMPLES, JOINED, MODEL, PAGE, REPORT_LABELS
from cxrgen.planning.paths import REPORTS, RESULTS, SHEET, SHEET_KEY, SOURCE
from cxrgen.planning.paths import figure_files, scored_table_files, table_files
from cxrgen.planning.plan import Plan, any_of, dump, dump_method, resource_digest, rules_digest
from cxrgen.planning.preflight import NO_JAVA_WARNING, check_run, check_servers
from cxrgen.planning.resources import JobResources
from cxrgen.planning.sources import mimic_digest, mimic_places, observation_settings
from cxrgen.planning.supply import Supply, checkpoint_files, starting_files, weights_file
from cxrgen.sources.settings import PUBLIC_READERS, BadInputLimits
from cxrgen.runtime.store.keep import before_jobs, is_keeping
from cxrgen.runtime.store.restore import restore_deleted
from cxrgen.runtime.store.snakemake_internals import SnakemakeRun, as_workflow_error

this_run = SnakemakeRun(workflow)
with as_workflow_error():
    config.clear()
    config.update(read_settings(this_run.setting_files(), this_run.assigned_settings()))
    plan = Plan(load_config(config))
    config["checkpoint_minutes"] = plan.config.checkpoint_minutes  # Scripts read it there.
    supply = Supply(plan)
    check_run(supply, this_run.targets)

needs = JobResources(plan, this_run.is_local)
this_run.limit("gpu_slot", needs.gpu_slots)


def before_deciding():
    if not this_run.is_dry():
        supply.adopt_earlier_results()
    if not is_keeping():
        restore_deleted(this_run, logger.warning, complete)


this_run.before_deciding = before_deciding
if not is_keeping():
    this_run.after_deciding = lambda: check_servers(plan, this_run.jobs_to_submit())

ENVIRONMENT = "../../envs/jobs.yaml"
HAS_JAVA = this_run.with_conda or java_available()
SOURCE_LOGS = SOURCE / "logs"
COHORT_LOGS = COHORT / "logs"
FOLD_LOGS = COHORT / "{fold}logs"
SAMPLES = COHORT / "samples.parquet"
# What every reader writes.
PARSED = {
    "studies": SOURCE / "studies.parquet",
    "films": SOURCE / "films.parquet",
    "set_aside": SOURCE / "set_aside" / "parse.parquet",
}
# Snakemake gives a job fewer if there are fewer cores.
MANY_THREADS = 8
# A job that wants every core would otherwise wait, beside idle ones, until no training is left.
BEFORE_TRAINING = 1


def label_file(job):
    """The file that a source's observations are imported from, if they are."""
    settings = observation_settings(plan.source(job))
    return settings.file and {"path": str(settings.file), "sections": list(settings.sections)}


def scored(group="", paper="hou"):
    """The params of a table or figure that shows the scores of a group of systems."""
    return {
        "heading": lambda job: plan.heading(job, paper, group=group),
        "split": plan.split,
        "systems": lambda job: plan.lineup(job).members(group),
        "floors": lambda job: plan.lineup(job).floors,
    }


def complete(job):
    """Give a model from the store the files that fit_model would have put beside it."""
    if str(job.rule) == "fit_model":
        write_side_files(Path(job.output[0]), named_files(job.input), job.params.decoding)


# `evaluation` is empty for the test split, whose results lie at the top of the cohort's folder.
# `group` is empty for the cohort's own list of systems.
wildcard_constraints:
    **supply.constraints(),
    source=any_of(plan.config.sources),
    cohort=any_of(plan.config.cohorts),
    seed=r"0|[1-9]\d*",
    fold=r"(folds/(0|[1-9]\d*)/)?",
    size=r"([1-9]\d*px/)?",
    width=r"(-[1-9]\d*)?",
    variant=r"(\+[0-9a-f]{8})?",
    views="(frontal/)?",
    part="reports|images",
    evaluation="(validation/)?",
    group=f"(({any_of(GROUPS)})/)?",


onstart:
    with as_workflow_error():
        before_jobs(this_run, logger.warning, complete)
    if not HAS_JAVA:
        logger.warning(NO_JAVA_WARNING)
    take_errors()  # Those of an earlier run.
    this_run.drop_default_rate_limit()
    if this_run.is_local():
        # A thread that spins while it waits takes the core from the thread that it waits for.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        # By default glibc returns a large tensor's memory, which the next batch faults in again.
        os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**28))
        os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**29))
