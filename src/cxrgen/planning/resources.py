"""What each job asks of a cluster, or of this machine's GPUs."""

from collections.abc import Callable
from typing import NamedTuple

from cxrgen.planning.plan import Plan, Wildcards
from cxrgen.systems.gpus import usable_gpus
from cxrgen.systems.settings import FloorSystem

Resource = str | Callable[..., int | str | None]


class Need(NamedTuple):
    """On the first attempt, at the size of the `paper` preset."""

    gigabytes: int
    hours: float
    gpu: bool = False


# Every rule that is not a `localrule`.
NEEDS = {
    "unpack_archive": Need(1, 2),
    "draw_phantoms": Need(2, 0.5),
    "parse_reports": Need(2, 0.5),
    "parse_mimic": Need(4, 4),
    "parse_manifest": Need(4, 1),
    "decide_views": Need(8, 2),
    "label_observations": Need(4, 1),
    "tag_mesh": Need(4, 1),
    "select_studies": Need(8, 2),
    "train_word2vec": Need(2, 0.5),
    "mine_templates": Need(2, 0.5),
    "pack_films": Need(8, 2),
    "cache_features": Need(8, 1, gpu=True),
    "train_mlc": Need(16, 4, gpu=True),
    "train_generator": Need(16, 12, gpu=True),
    "train_discriminators": Need(16, 4, gpu=True),
    "reinforce": Need(16, 12, gpu=True),
    "keep_retrieved": Need(4, 0.25),
    "fit_floor": Need(8, 1),
    "fit_grounded": Need(8, 1),
    "compose_reports": Need(4, 1),
    "generate_reports": Need(8, 1, gpu=True),
    "label_reports": Need(2, 0.5),
    "score_reports": Need(8, 2),
    "tabulate_complexity": Need(8, 0.5),
    "tabulate_mlc": Need(2, 0.5),
    "tabulate_backbones": Need(2, 0.5),
    "tabulate_hrgr": Need(2, 0.5),
    "write_page": Need(4, 0.5),
}


def _growth(attempt: int) -> int:
    """Two retries double. Further ones do not, or soon no node could take the job."""
    return 1 << min(attempt - 1, 2)


class Needs:
    def __init__(self, plan: Plan, runs_here: Callable[[], bool]) -> None:
        """`runs_here` says whether jobs are not submitted, which is unknown until they start."""
        self.plan, self.runs_here = plan, runs_here
        self.gpu_slots = plan.config.jobs_per_gpu * len(usable_gpus(plan.config.device))

    def of(self, rule: str) -> dict[str, Resource]:
        """A rule's `resources`."""
        need, slurm = NEEDS[rule], self.plan.config.slurm

        def gpu(job: Wildcards) -> int | None:
            return 1 if need.gpu and self._may_use_gpu(job) else None

        def gpu_slot(job: Wildcards) -> int | None:
            return gpu(job) if self.gpu_slots and self.runs_here() else None

        def mem_mb(job: Wildcards, attempt: int) -> int:
            return need.gigabytes * 1000 * _growth(attempt)

        def runtime(job: Wildcards, attempt: int) -> int:
            minutes = round(need.hours * 60) * _growth(attempt)
            return min(minutes, slurm.max_minutes or minutes)

        def partition(job: Wildcards) -> str | None:
            return (slurm.gpu_partition if gpu(job) else None) or slurm.partition

        resources: dict[str, Resource] = {"mem_mb": mem_mb, "runtime": runtime}
        if need.gpu:
            resources |= {"gpu": gpu, "gpu_slot": gpu_slot}
        # What is not set is left out, so that a site's own profile can give it.
        if slurm.partition or (need.gpu and slurm.gpu_partition):
            resources["slurm_partition"] = partition
        if slurm.account:
            resources["slurm_account"] = slurm.account
        return resources

    def _may_use_gpu(self, job: Wildcards) -> bool:
        is_floor = hasattr(job, "system") and isinstance(self.plan.recipe(job).entry, FloorSystem)
        return self.plan.config.device != "cpu" and not is_floor
