"""What each job asks of a cluster, or of this machine's GPUs."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cxrgen.metrics.model_based.cached import CachedMetric
from cxrgen.metrics.registry import METRICS
from cxrgen.planning.plan import Plan, Wildcards
from cxrgen.runtime.device import PRECISION_KEY, usable_gpus
from cxrgen.runtime.processes import PROCESSES_KEY

Resource = str | Callable[..., int | str | None]


class Request(NamedTuple):
    """What a job asks for on its first attempt. It is enough for the preset `paper`."""

    gigabytes: int
    hours: float
    gpu: bool = False


# Every rule that is not a `localrule`.
REQUESTS = {
    "unpack_archive": Request(1, 2),
    "draw_phantoms": Request(2, 0.5),
    "parse_reports": Request(2, 0.5),
    "parse_mimic": Request(4, 4),
    "parse_manifest": Request(4, 1),
    "parse_public": Request(8, 1),
    "decide_views": Request(8, 2),
    "label_observations": Request(4, 1),
    "tag_mesh": Request(4, 1),
    "select_studies": Request(8, 2),
    "add_studies": Request(8, 4),
    "train_word2vec": Request(2, 0.5),
    "mine_templates": Request(2, 0.5),
    "pack_films": Request(8, 2),
    "cache_features": Request(8, 1, gpu=True),
    "train_mlc": Request(16, 4, gpu=True),
    "train_discriminators": Request(16, 4, gpu=True),
    "fit_model": Request(16, 12, gpu=True),
    "generate_reports": Request(8, 1, gpu=True),
    "label_reports": Request(2, 0.5),
    "score_reports": Request(8, 2),
    "tabulate_complexity": Request(8, 0.5),
    "tabulate_mlc": Request(2, 0.5),
    "tabulate_backbones": Request(2, 0.5),
    "tabulate_claims": Request(2, 0.5),
    "tabulate_hrgr": Request(2, 0.5),
    "write_page": Request(4, 0.5),
}
FIT_WITHOUT_GPU = Request(8, 1)
WITH_CHEXBERT = Request(8, 2, gpu=True)
# They ask for a GPU only under settings that have them run a pretrained model.
MAY_RUN_A_MODEL = ("label_observations", "label_reports", "score_reports")


def _growth(attempt: int) -> int:
    """The first two retries double the request. More doubling would fit on no node."""
    return 1 << min(attempt - 1, 2)


class JobResources:
    def __init__(self, plan: Plan, runs_here: Callable[[], bool]) -> None:
        """`runs_here` says whether jobs are not submitted, which is unknown until they start."""
        self.plan, self.runs_here = plan, runs_here
        self.gpu_slots = plan.config.jobs_per_gpu * len(usable_gpus(plan.config.device))

    def of(self, rule: str) -> dict[str, Resource]:
        """A rule's `resources`."""
        slurm, may_use_gpu = self.plan.config.slurm, REQUESTS[rule].gpu or rule in MAY_RUN_A_MODEL
        asked = partial(self._request, rule)

        def processes(job: Wildcards) -> int | None:
            """None stands for one."""
            count = self.plan.system(job).needs.processes if rule == "fit_model" else 1
            return count if count > 1 else None

        def gpu(job: Wildcards) -> int | None:
            uses_gpu = self.plan.config.device != "cpu" and asked(job).gpu
            return (processes(job) or 1) if uses_gpu else None

        def gres(job: Wildcards) -> str | None:
            if slurm.gres and gpu(job) and (count := processes(job)):
                return re.sub(r"(:\d+)?$", f":{count}", slurm.gres, count=1)
            return slurm.gres if gpu(job) else None

        def gpu_slot(job: Wildcards) -> int | None:
            """A job with several GPUs has this machine's to itself."""
            if not (gpu(job) and self.gpu_slots and self.runs_here()):
                return None
            return self.gpu_slots if processes(job) else 1

        def gpu_optional(job: Wildcards) -> int | None:
            """This machine lists no GPU, so the job was given none, and `auto` may take the CPU."""
            return gpu(job) if not self.gpu_slots and self.runs_here() else None

        def mem_mb(job: Wildcards, attempt: int) -> int:
            return asked(job).gigabytes * 1000 * (processes(job) or 1) * _growth(attempt)

        def runtime(job: Wildcards, attempt: int) -> int:
            minutes = round(asked(job).hours * 60) * _growth(attempt)
            return min(minutes, slurm.max_minutes or minutes)

        def partition(job: Wildcards) -> str | None:
            return (slurm.gpu_partition if gpu(job) else None) or slurm.partition

        def cpu_precision(job: Wildcards) -> str | None:
            """A change of a resource reruns nothing, which a change of a param would."""
            is_auto = hasattr(job, "cohort") and self.plan.cohort(job).cpu_precision == "auto"
            return "auto" if is_auto else None

        resources: dict[str, Resource] = {"mem_mb": mem_mb, "runtime": runtime}
        if REQUESTS[rule].gpu:  # These are the rules that can run a backbone.
            resources[PRECISION_KEY] = cpu_precision
        if rule == "fit_model":  # Slurm could otherwise spread the GPUs over several nodes.
            resources |= {PROCESSES_KEY: processes, "nodes": lambda job: processes(job) and 1}
        if may_use_gpu:
            # Never both, since Snakemake would pass on --gres and --gpus.
            resources |= {"gres": gres} if slurm.gres else {"gpu": gpu}
            resources |= {"gpu_slot": gpu_slot, "gpu_optional": gpu_optional}
        # What is not set is left out, so that a site's own profile can give it.
        if slurm.partition or (may_use_gpu and slurm.gpu_partition):
            resources["slurm_partition"] = partition
        if slurm.account:
            resources["slurm_account"] = slurm.account
        return resources

    def _request(self, rule: str, job: Wildcards) -> Request:
        usual = REQUESTS[rule]
        if rule == "score_reports":
            models = self._model_metrics(job)
            gigabytes = usual.gigabytes + sum(metric.gigabytes for metric in models)
            return Request(gigabytes, usual.hours + sum(m.hours for m in models), bool(models))
        if rule == "label_reports":
            labeler = self.plan.cohort(job).scoring.labeler
            return WITH_CHEXBERT if labeler.method == "chexbert" else usual
        if rule == "label_observations":
            method = self.plan.source(job).observations.method
            return WITH_CHEXBERT if method == "chexbert" else usual
        chain = self.plan.system(job).chain if usual.gpu and hasattr(job, "system") else ()
        if chain and not any(system.needs.gpu for system in chain):
            return FIT_WITHOUT_GPU if rule == "fit_model" else usual._replace(gpu=False)
        wanted = [usual.gigabytes, *(system.needs.gigabytes for system in chain)]
        return usual._replace(gigabytes=max(wanted))

    def _model_metrics(self, job: Wildcards) -> set[type[CachedMetric]]:
        names = self.plan.cohort(job).scoring.chosen_metrics
        return {
            metric
            for name, metric in METRICS.items()
            if issubclass(metric, CachedMetric)
            and names.keys() & {name, *(score.name for score in metric.scores)}
        }
