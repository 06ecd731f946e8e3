"""How far a run has come and how long the rest may take, shown in a terminal or as plain lines."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

# Each stage's title, by the name of the file that holds its rules.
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
# The silence before a line on the running jobs. It doubles with each such line.
_FIRST_SILENCE, _LONGEST_SILENCE = 120, 600
_SECONDS_BETWEEN_LOOKS = 5
# A progress bar as tqdm draws it.
PROGRESS_BAR = re.compile(r"(?P<title>.*?):? +(?P<share>\d+%)\|")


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
        self.stages = {STAGES.get(name, name): jobs for name, jobs in by_stage.items() if jobs}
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
        """An estimate from finished jobs. There is none while a long job has no like to go by."""
        now, timed = self.elapsed, defaultdict(list)
        waiting = [task for task in self.tasks if task.seconds is None]
        for task in self.tasks:
            if task.seconds is not None:
                timed[task.kind].append(task.seconds)
        times = [seconds for of_kind in timed.values() for seconds in of_kind]
        if not times or not waiting:
            return ""
        work, done = 0.0, sum(times)
        for task in waiting:
            spent, alike = 0 if task.started is None else now - task.started, timed[task.kind]
            expected = mean(alike) if alike else median(times)
            if task.minutes_asked >= _LONG_MINUTES and (not alike or spent > expected):
                return ""
            work, done = work + max(expected - spent, 0), done + spent
        at_once = min(max(done / max(now, 1e-3), 1), len(waiting))
        return f"about {duration(max(work / at_once, 1))} left"


def finished(tasks: Iterable[ShownJob]) -> int:
    return sum(task.seconds is not None for task in tasks)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class PlainView:
    """A line as each stage ends, and one on the running jobs after a long silence."""

    def __init__(self, progress: Progress, stream: TextIO, latest: Callable[[], str]) -> None:
        """`latest` gives the last line that a job has printed."""
        self._progress, self._stream, self._latest = progress, stream, latest
        self._last_line, self._silence = 0.0, _FIRST_SILENCE
        count = len(progress.tasks)
        self.say(f"Running {count} job{'s' * (count != 1)}.")
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def say(self, message: str) -> None:
        self._stream.write(f"{message}\n")  # In one piece, since two threads write.
        self._last_line = self._progress.elapsed

    def job_ended(self, task: ShownJob) -> None:
        progress = self._progress
        title, stage = next(item for item in progress.stages.items() if task in item[1])
        if finished(stage) == len(stage):
            self.say(f"{title}: done. {progress.status()}.")

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()

    def break_silence(self) -> None:
        progress = self._progress
        running = [task.name for task in progress.tasks if task.is_running]
        if running and progress.elapsed - self._last_line >= self._silence:
            others = f" and {len(running) - 1} more" if running[1:] else ""
            bar = PROGRESS_BAR.match(self._latest())
            share = f" {bar['title']}: {bar['share']}." if bar else ""
            self.say(f"{running[0]}{others}: running.{share} {progress.status()}.")
            self._silence = min(2 * self._silence, _LONGEST_SILENCE)

    def _watch(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_LOOKS):
            self.break_silence()


class LiveView:
    def __init__(self, progress: Progress, console: Console, latest: Callable[[], str]) -> None:
        """`latest` gives the last line that a job has printed."""
        self._progress, self._latest = progress, latest
        self._live = Live(
            console=console,
            get_renderable=self._draw,
            refresh_per_second=2,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._live.start()

    def say(self, message: str) -> None:
        self._live.console.print(Text(message), soft_wrap=True)

    def job_ended(self, task: ShownJob) -> None:
        pass

    def close(self) -> None:
        self._live.stop()

    def _draw(self) -> Group:
        now = Column(ratio=1, no_wrap=True)
        columns = Column(no_wrap=True), Column(), Column(justify="right", no_wrap=True), now
        table = Table.grid(*columns, padding=(0, 1), expand=True)
        for title, tasks in self._progress.stages.items():
            done, running = finished(tasks), [task.name for task in tasks if task.is_running]
            bar = ProgressBar(len(tasks), done, width=12)
            table.add_row(Text(title), bar, f"{done}/{len(tasks)}", Text(", ".join(running)))
        lines = [Text(self._progress.status(), "bold")]
        if any(task.is_running for task in self._progress.tasks):
            lines.append(Text(self._latest(), "dim", no_wrap=True, overflow="ellipsis"))
        return Group(table, *lines)
