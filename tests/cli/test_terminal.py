"""What `cxrgen run` shows, and how it ends, on stand-in jobs. test_whole_run.py has a real run."""

import io
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from rich.console import Console

from cxrgen.cli.terminal.progress import LiveView, PlainView, Progress, ShownJob
from cxrgen.cli.terminal.summary import bad_input_warnings, not_caveats, warning_lines
from cxrgen.images.schemas import SET_ASIDE

SNAKEFILE = """
from cxrgen import bundle
from cxrgen.runtime.store.snakemake_internals import SnakemakeRun
configfile: bundle.ROOT / "config.yaml"
SnakemakeRun(workflow)

rule waits:
    output: "waited"
    shell: "touch began; echo chatter; while [ ! -e go ]; do sleep 0.02; done; touch waited"

rule draws_a_bar:
    output: "drawn"
    shell: "echo 'Features: 100%|##| 2/2' >&2; touch drawn"

rule is_silent:
    input: "drawn"
    output: "late"
    shell: "while [ ! -e go ]; do sleep 0.02; done; touch late"

rule fails:
    output: "never"
    shell: "echo 'Features:  5%|# | 1/20' >&2; echo 'the last words' >&2; exit 1"
"""
PROGRAM = """
import signal
import sys
from pathlib import Path
from cxrgen.cli.terminal.session import run_snakemake

# As in a terminal. Tests that were started in the background inherit an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
if "impatient" in sys.argv:
    from cxrgen.cli.terminal import progress
    progress._FIRST_SILENCE, progress._SECONDS_BETWEEN_LOOKS = 0, 0.05
sys.exit(run_snakemake([sys.argv[1], "--cores", "1"], Path.cwd(), "verbose" in sys.argv))
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    started = []

    def start(*arguments, output=subprocess.PIPE):
        command = [sys.executable, "-c", PROGRAM, *arguments]
        options = {"stdout": output, "stderr": output, "text": True, "process_group": 0}
        environment = os.environ | {"TERM": "xterm"}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=environment, **options))
        return started[-1]

    yield start
    for process in started:
        with process, suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def test_live_run_locks_out_a_second_and_a_killed_one_does_not(start, tmp_path):
    first = start("waited")
    while not (tmp_path / "began").exists():
        assert first.poll() is None, first.communicate()
        time.sleep(0.02)
    second = start("waited")
    assert second.communicate()[1].startswith("Error: Directory cannot be locked: another run")
    assert second.returncode == 1

    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    (tmp_path / "go").touch()
    third = start("waited")
    out, errors = third.communicate()
    assert (third.returncode, (tmp_path / "waited").exists()) == (0, True), errors
    assert out == f"The results are in {tmp_path / 'results'}\n"
    assert [line.split()[0] for line in errors.splitlines()] == ["Running", "Snakefile:"]


def test_ctrl_c_is_no_failure(start, tmp_path):
    run = start("waited")
    while not (tmp_path / "began").exists():
        assert run.poll() is None, run.communicate()
        time.sleep(0.02)
    os.killpg(run.pid, signal.SIGINT)
    errors = run.communicate(timeout=120)[1]
    assert (run.returncode, "The run was stopped." in errors, "Error" in errors) == (1, True, False)


@pytest.mark.parametrize("mode", ["quiet", "verbose"])
def test_failing_run_ends_though_its_pipe_has_closed(start, mode):
    reading, writing = os.pipe()
    run = start("never", mode, output=writing)
    os.close(writing)
    with os.fdopen(reading) as lines:  # As `| grep -m1 Error`.
        assert any("Error" in line for line in lines)
    assert run.wait(timeout=120) == 1


def test_pipe_hears_of_a_running_job_without_the_progress_of_an_earlier_one(start):
    line = next(line for line in start("late", "impatient").stderr if line.startswith("is_silent"))
    assert line.startswith("is_silent: running. 1 of 2 jobs in ")


def test_last_words_of_a_job_come_without_its_progress_bar(start):
    errors = start("never").communicate()[1]
    assert ("the last words" in errors.splitlines(), "\nFeatures" in errors) == (True, False)


def test_terminal_shows_the_stages_and_the_last_words_of_a_job_without_a_log(start):
    screen, terminal = pty.openpty()
    run, shown = start("never", output=terminal), b""
    os.close(terminal)
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
        while more := reader.read(4096):
            shown += more
    text = shown.decode()
    assert run.wait() == 1
    assert text.count("Error") == 1
    assert "Error in rule fails.\r\n" in text
    assert "the last words" in text
    assert "0/1" in text
    assert text.rindex("\x1b[?25h") > text.rindex("\x1b[?25l")  # The cursor is back.


class Timed:
    """Two quick jobs, then three trainings."""

    def __init__(self):
        self.now = 0
        self.quick = [ShownJob("parse", "", "sources", 30, None) for _ in range(2)]
        self.long = [ShownJob("fit_model", f"[red]{n}", "systems", 720, None) for n in range(3)]
        self.progress = Progress([*self.long, *self.quick], lambda: self.now)

    def run(self, tasks, seconds):
        for task in tasks:
            self.progress.start(task)
        self.now += seconds
        for task in tasks:
            self.progress.finish(task)


def test_time_left_is_absent_until_a_training_has_been_timed():
    timed = Timed()
    assert timed.progress.time_left() == ""
    for task in timed.quick:
        timed.run([task], 2)
    assert timed.progress.time_left() == ""
    timed.progress.start(timed.long[0])
    timed.now += 300
    assert timed.progress.time_left() == ""
    timed.now += 300
    timed.progress.finish(timed.long[0])
    assert timed.progress.status() == "3 of 5 jobs in 10 min, about 20 min left"


def test_time_left_counts_jobs_that_run_side_by_side():
    timed = Timed()
    timed.progress.tasks += [ShownJob("fit_model", "", "systems", 720, None) for _ in range(3)]
    timed.run(timed.quick, 1)
    timed.run(timed.long[:2], 600)
    assert timed.progress.time_left() == "about 20 min left"


def test_plain_view_has_a_line_for_each_stage():
    timed, stream = Timed(), io.StringIO()
    view = PlainView(timed.progress, stream, str)
    for task in [*timed.quick, *timed.long]:
        timed.run([task], 1)
        view.job_ended(task)
    view.close()
    assert [line.partition(":")[0] for line in stream.getvalue().splitlines()] == [
        "Running 5 jobs.",
        "Reading the collection",
        "Fitting and generating",
    ]


def test_plain_view_tells_of_a_long_job_while_it_runs_and_ever_less_often():
    timed, stream = Timed(), io.StringIO()
    view = PlainView(timed.progress, stream, lambda: "Features:  37%|###  | 37/100 [02:00<03:24]")
    view.close()
    timed.progress.start(timed.long[0])
    timed.progress.start(timed.long[1])
    for timed.now in range(0, 2100, 60):
        view.break_silence()
    assert stream.getvalue().splitlines()[1:] == [
        f"fit_model ([red]0) and 1 more: running. Features: 37%. 0 of 5 jobs in {minutes} min."
        for minutes in (2, 6, 14, 24, 34)
    ]


def test_live_view_shows_names_and_messages_as_text():
    timed, console = Timed(), Console(file=io.StringIO(), width=80)
    timed.run(timed.quick, 1)
    timed.progress.start(timed.long[0])
    view = LiveView(timed.progress, console, lambda: "[bold]epoch 3")
    view.say("[/oops]")
    view.close()
    for words in ("[/oops]", "2/2", "0/3 fit_model ([red]0)", "[bold]epoch 3", "2 of 5 jobs"):
        assert words in console.file.getvalue()


def test_many_warnings_are_cut_and_counted():
    lines = warning_lines([*map(str, range(40)), "0"])
    assert (len(lines), lines[0]) == (13, "Warning: 0")
    assert "28 more" in lines[-1]


def test_run_ends_with_a_count_of_its_bad_input(tmp_path):
    reasons = {
        "sources/mine/set_aside/parse.parquet": ["image file not found", "no findings section"],
        "sources/mine/set_aside/views.parquet": [],
        "cohorts/mine/set_aside.parquet": ["unreadable image: cut", "unreadable image: empty"],
        "cohorts/stale/set_aside.parquet": ["blank image"],
    }
    for name, of_file in reasons.items():
        table = pd.DataFrame({"reason": of_file}, dtype=str).assign(study_id="1", file="a.png")
        SET_ASIDE.write(table, tmp_path / name)
    outputs = {Path(name) for name in reasons if "stale" not in name}
    assert list(bad_input_warnings(tmp_path, outputs)) == [
        "Files set aside as bad input: 2 (unreadable image: 2). "
        "cohorts/mine/set_aside.parquet lists them.",
        "Files set aside as bad input: 1 (image file not found: 1). "
        "sources/mine/set_aside/parse.parquet lists them.",
    ]


def test_caveat_is_warned_of_once():
    of_jobs = ["lab: Refused: 1.", "other: Refused: 1.", "lab"]
    on_scores = ["lab does not beat constant, and comes with a caveat: Refused: 1."]
    assert list(not_caveats(of_jobs, on_scores)) == of_jobs[1:]
