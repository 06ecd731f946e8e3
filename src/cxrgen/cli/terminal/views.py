"""A run's progress: redrawn in a terminal, or as a few lines for a file or a pipe."""

import threading
from collections.abc import Callable
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from cxrgen.cli.terminal.progress import Progress, ShownJob, finished
from cxrgen.cli.terminal.streams import PROGRESS_BAR

# The silence before a line on the running jobs. It doubles with each such line.
_FIRST_SILENCE, _LONGEST_SILENCE = 120, 600
_SECONDS_BETWEEN_LOOKS = 5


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
        title, own = next(item for item in progress.stages.items() if task in item[1])
        if finished(own) == len(own):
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
