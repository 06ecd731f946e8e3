"""Turns Snakemake's log into a view of the stages, and says why a job failed."""

import logging
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console

from cxrgen.cli.terminal.progress import PROGRESS_BAR, LiveView, PlainView, Progress, ShownJob
from cxrgen.runtime.store.snakemake_internals import SnakemakeRun

# What Snakemake adds to each failure, and advice on what the run does by itself.
_NOISE = re.compile(
    r"RuleException:\s+CalledProcessError|Exiting because a job|Shutting down|Will exit after"
    r"|WorkflowError:\s+At least one job did not|Removing output files of failed"
)
_REFUSAL = re.compile(
    r'WorkflowError(?: in file "[^\n]*", line \d+)?:\n(?:Error: )?(.*?)(?:\n  File "[^\n]*)*',
    re.DOTALL,
)
# Errors and warnings in a job's log, where they follow the date and time.
_FAILURE = re.compile(r"^\S+ \S+ ((?:Error: |Unexpected error).*)", re.MULTILINE | re.DOTALL)
_WARNING = re.compile(r"^\S+ \S+ Warning: (.*)", re.MULTILINE)
_LAST_LINES = 15


class JobOutput:
    """Takes over this process's stdout and stderr, which jobs inherit, until it is closed."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._saved = {number: os.dup(number) for number in (1, 2)}
        for number in self._saved:
            os.dup2(self._file.fileno(), number)

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def last_lines(self, count: int, since: int = 0) -> list[str]:
        """A progress bar counts as a line each time that it is drawn."""
        size = self.size
        start = max(since, size - 500 * count)
        text = os.pread(self._file.fileno(), size - start, start).decode(errors="replace")
        lines = re.sub(r"\x1b\[[\d;]*\w", "", text).splitlines()
        return [line for line in lines if line.strip()][-count:]

    def close(self) -> None:
        for number, saved in self._saved.items():
            os.dup2(saved, number)
            os.close(saved)
        self._file.close()


class Reporter(logging.Handler):
    """Reads the events that Snakemake documents for its logger plug-ins."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__(logging.INFO)
        self.has_spoken = False
        self.is_up_to_date = False
        self.progress: Progress | None = None
        self.failed: dict[int, ShownJob] = {}
        self.job_warnings: list[str] = []
        self._stream, self._is_interrupted = stream, False
        self._said: set[str] = set()
        self._tasks: dict[int, ShownJob] = {}
        self._output: JobOutput | None = None
        self._output_before: dict[int, int] = {}
        self._view: LiveView | PlainView | None = None

    def emit(self, record: logging.LogRecord) -> None:
        fields: dict[str, Any] = vars(record)
        event, message = fields.get("event"), str(record.msg or "").strip()
        if event == "job_info":
            self._started(fields["jobid"])
        elif event == "job_finished":
            self._finished(fields["job_id"])
        elif event == "job_error" and fields["jobid"] in self._tasks:
            self._failed(fields["jobid"], fields.get("aux") or {})
        elif message.startswith("Terminating processes on user request"):
            self._is_interrupted = True
        elif message.startswith("Nothing to be done"):
            self.is_up_to_date = True
            self.say("Nothing to be done: the results are up to date.")
        elif record.levelno >= logging.WARNING and not _NOISE.match(message):
            refusal = _REFUSAL.fullmatch(message)  # Where it was raised is of no use to a user.
            self.say(f"Error: {refusal[1]}" if refusal else message)

    def say(self, message: str) -> None:
        """Show a message once only, since Snakemake repeats each failure at the end."""
        if message and message not in self._said:
            self._said.add(message)
            self.has_spoken = True
            if self._view:
                self._view.say(message)
            else:
                print(message, file=self._stream)

    def close(self) -> None:
        for opened in filter(None, (self._view, self._output)):
            opened.close()
        self._view = self._output = None
        super().close()

    def _begin(self) -> None:
        assert SnakemakeRun.latest
        for number, job, rule_file in SnakemakeRun.latest.numbered_jobs():
            if job.output:  # A named target makes nothing.
                names = ", ".join(value.strip("/") for value in job.wildcards if value)
                minutes = job.resources.get("runtime")
                log = Path(job.log[0]).absolute() if job.log else None
                asked = minutes if isinstance(minutes, int) else 0
                self._tasks[number] = ShownJob(str(job.rule), names, rule_file.stem, asked, log)
        self.progress, self.has_spoken = Progress(self._tasks.values()), True
        self._output = JobOutput()
        console = Console(file=self._stream)
        if self._stream.isatty() and not console.is_dumb_terminal:
            self._view = LiveView(self.progress, console, self._latest)
        else:
            self._view = PlainView(self.progress, self._stream, self._latest)

    def _latest(self) -> str:
        """The last line printed since the oldest running job began."""
        running = (number for number, task in self._tasks.items() if task.is_running)
        since = min((self._output_before[number] for number in running), default=None)
        if not self._output or since is None:
            return ""
        return "".join(self._output.last_lines(1, since))

    def _started(self, number: int) -> None:
        if not self.progress:
            self._begin()
        if self.progress and self._output and number in self._tasks:
            self.failed.pop(number, None)  # It is being tried again.
            self._output_before[number] = self._output.size
            self.progress.start(self._tasks[number])

    def _finished(self, number: int) -> None:
        if self.progress and self._view and (task := self._tasks.get(number)):
            self.progress.finish(task)
            self.job_warnings += _WARNING.findall(_log_of(task))
            self._view.job_ended(task)

    def _failed(self, number: int, details: dict[str, Any]) -> None:
        if number in self.failed or not self._output:
            return
        task = self._tasks[number]
        task.started = None
        last_lines = self._output.last_lines(_LAST_LINES, self._output_before.get(number, 0))
        if self._is_interrupted or "KeyboardInterrupt" in last_lines:
            return
        self.failed[number] = task
        self.say(f"Error in rule {task.name}." + (f" Its log is {task.log}" if task.log else ""))
        if failure := _FAILURE.search(_log_of(task)):
            self.say(failure[1].strip())
        else:  # It could not start, or was killed.
            self.say("\n".join(line for line in last_lines if not PROGRESS_BAR.match(line)))
            self.say("\n".join(f"{name}: {value}" for name, value in details.items()))


def _log_of(task: ShownJob) -> str:
    with suppress(OSError):
        return task.log.read_text(encoding="utf-8", errors="replace") if task.log else ""
    return ""
