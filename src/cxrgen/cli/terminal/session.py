"""Runs Snakemake in this process, so that a signal to the command reaches the run."""

import gc
import io
import logging
import os
import runpy
import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from cxrgen.cli.terminal import summary
from cxrgen.cli.terminal.reporter import Reporter
from cxrgen.planning.config.load import load_config
from cxrgen.runtime.store.snakemake_internals import SnakemakeRun


def run_snakemake(arguments: Sequence[str], folder: Path, verbose: bool) -> int:
    """Returns the exit status. With `verbose`, the output is Snakemake's own."""
    gc.set_threshold(50_000)  # Planning makes many objects, and frees few.
    if os.isatty(2):
        os.environ.setdefault("TQDM_MININTERVAL", "1")
    elif verbose:
        os.environ.setdefault("TQDM_DISABLE", "1")
    else:  # The jobs' bars are captured, and only their shares are shown.
        os.environ.setdefault("TQDM_MININTERVAL", "30")
    out = _tolerant(1)
    if verbose:
        return _snakemake(arguments, out, _tolerant(2))
    errors, hidden = _tolerant(os.dup(2)), io.StringIO()
    with closing(Reporter(errors)) as reporter:
        logging.getLogger("snakemake").addHandler(reporter)
        status = _snakemake(arguments, out, hidden)
    if not reporter.has_spoken:  # It was asked for something other than jobs, such as --unlock.
        errors.write(hidden.getvalue())
    elif status == 0 and SnakemakeRun.latest and (reporter.progress or reporter.is_up_to_date):
        _summarise(SnakemakeRun.latest, folder, reporter.job_warnings, out, errors)
    elif reporter.progress:
        for line in summary.warning_lines(reporter.job_warnings):
            print(line, file=errors)
        failed = ", ".join(dict.fromkeys(task.rule for task in reporter.failed.values()))
        cause = f"The run stopped, since {failed} failed." if failed else "The run was stopped."
        print(f"{cause} The same command goes on from here.", file=errors)
    return status


def _snakemake(arguments: Sequence[str], out: TextIO, errors: TextIO) -> int:
    sys.argv = ["snakemake", *arguments]
    try:
        with redirect_stdout(out), redirect_stderr(errors):
            runpy.run_module("snakemake", run_name="__main__")
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else int(end.code is not None)
    finally:
        out.flush()
    return 0


def _summarise(
    run: SnakemakeRun, folder: Path, warnings: list[str], out: TextIO, errors: TextIO
) -> None:
    outputs = run.outputs()
    floors = {name: cohort.floors for name, cohort in load_config(run.settings).cohorts.items()}
    on_scores: list[str] = []
    for title, scores in summary.cohort_scores(folder, outputs, floors):
        print(f"\n{summary.headline(title, scores)}\n", file=out)
        on_scores += summary.score_warnings(scores)
    on_data = summary.bad_input_warnings(folder, outputs)
    on_jobs = summary.not_caveats(warnings, on_scores)
    for line in summary.warning_lines([*on_data, *on_jobs, *on_scores]):
        print(line, file=errors)
    print(*summary.what_to_open(folder, outputs), sep="\n", file=out)


class _PipeTolerantFile(io.FileIO):
    """Ignores a closed pipe, whose error would end Snakemake's logging thread and hang the run."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.fileno())  # For the jobs that inherit it too.
            return len(data)


def _tolerant(descriptor: int) -> TextIO:
    file = io.BufferedWriter(_PipeTolerantFile(descriptor, "w", closefd=False))
    return io.TextIOWrapper(file, errors="backslashreplace", line_buffering=True)
