"""A run's progress: redrawn in a terminal, or as a few lines for a file or a pipe."""

from collections.abc import Callable
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from cxrgen.cli.terminal.progress import Progress, Task, finished

_QUIET_SECONDS = 600


class PlainView:
    """A line as each stage ends, and after a job if there has been none for a long time."""

    def __init__(self, progress: Progress, stream: TextIO) -> None:
        self._progress, self._stream, self._last_line = progress, stream, 0.0
        count = len(progress.tasks)
        self.say(f"Running {count} job{'s' * (count != 1)}.")

    def say(self, message: str) -> None:
        print(message, file=self._stream)

    def job_ended(self, task: Task) -> None:
        progress = self._progress
        title, own = next(item for item in progress.stages.items() if task in item[1])
        is_done = finished(own) == len(own)
        if is_done or progress.elapsed - self._last_line > _QUIET_SECONDS:
            self.say(f"{title if is_done else task.name}: done. {progress.status()}.")
            self._last_line = progress.elapsed

    def close(self) -> None:
        pass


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

    def job_ended(self, task: Task) -> None:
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
