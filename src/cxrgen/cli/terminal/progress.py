"""How far a run has come, and how long the rest may take."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

# By the file that holds a job's rule.
STAGES = {
    "sources": "Reading the collection",
    "labels": "Labelling its reports",
    "cohort": "Selecting studies",
    "images": "Preparing films",
    "systems": "Fitting and generating",
    "evaluation": "Scoring",
    "tables": "Tables",
    "figures": "Figures and the page",
}
# A job that asks a cluster for this long may take far longer than those seen so far.
_LONG_MINUTES = 60


@dataclass(eq=False)
class ShownJob:
    """A job, as the terminal shows it."""

    rule: str
    wildcards: str
    stage: str
    minutes_asked: int
    log: Path | None
    started: float | None = None
    seconds: float | None = None  # Once it has finished.

    @property
    def name(self) -> str:
        return f"{self.rule} ({self.wildcards})" if self.wildcards else self.rule

    @property
    def kind(self) -> tuple[str, int]:
        """Jobs of a kind take about as long. The time asked for tells a network from a floor."""
        return self.rule, self.minutes_asked

    @property
    def is_running(self) -> bool:
        return self.started is not None and self.seconds is None


class Progress:
    def __init__(
        self, tasks: Iterable[ShownJob], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.tasks = list(tasks)
        order = [*STAGES, *(task.stage for task in self.tasks)]
        by_stage = {name: [task for task in self.tasks if task.stage == name] for name in order}
        self.stages = {STAGES.get(name, name): own for name, own in by_stage.items() if own}
        self._clock, self._began = clock, clock()

    @property
    def elapsed(self) -> float:
        return self._clock() - self._began

    def start(self, task: ShownJob) -> None:
        task.started = self.elapsed

    def finish(self, task: ShownJob) -> None:
        task.seconds = self.elapsed - (task.started or 0)

    def status(self) -> str:
        done = f"{finished(self.tasks)} of {len(self.tasks)} jobs in {duration(self.elapsed)}"
        return ", ".join(filter(None, [done, self.time_left()]))

    def time_left(self) -> str:
        """From the times of finished jobs. It is a lower bound until each long kind is timed."""
        now, timed, running = self.elapsed, defaultdict(list), defaultdict(list)
        waiting = [task for task in self.tasks if task.seconds is None]
        for task in self.tasks:
            if task.seconds is not None:
                timed[task.kind].append(task.seconds)
            elif task.started is not None:
                running[task.kind].append(now - task.started)
        times = [seconds for own in timed.values() for seconds in own]
        if not times or not waiting:
            return ""
        work, is_bound = 0.0, False
        for task in waiting:
            spent = 0 if task.started is None else now - task.started
            own = timed[task.kind]
            expected = mean(own) if own else max([median(times), *running[task.kind]])
            work += max(expected - spent, 0)
            is_bound |= task.minutes_asked >= _LONG_MINUTES and (not own or spent > expected)
        at_once = (sum(times) + sum(map(sum, running.values()))) / max(now, 1e-3)
        left = work / min(max(at_once, 1), len(waiting))
        words = f"{duration(max(left, 1))} left"
        return f"at least {words}, perhaps far more" if is_bound else f"about {words}"


def finished(tasks: Iterable[ShownJob]) -> int:
    return sum(task.seconds is not None for task in tasks)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
