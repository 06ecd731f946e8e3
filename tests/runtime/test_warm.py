"""A job in a fork of the warm server behaves as one in a Python of its own."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from cxrgen import bundle
from cxrgen.runtime.warm import COLD_VARIABLE, ScriptJob, shared_libraries, start_servers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux")

# Stands in for a run: it starts the servers, and lives until its input closes.
RUN = """
import sys
from pathlib import Path
from cxrgen.runtime.warm import ScriptJob, start_servers
print(start_servers([ScriptJob(Path("runtime/job.py"), 3, False)] * 2), flush=True)
sys.stdin.read()
"""
SLEEPS = "import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(60)"


class Warm:
    def __init__(self, folder, run):
        self.folder, self.run, self.prefix = folder, run, shlex.split(run.stdout.readline())

    def start(self, source, threads=3, **environment):
        (self.folder / "runtime/job.py").write_text(source)
        return subprocess.Popen(
            [*self.prefix, sys.executable, "runtime/job.py"],
            cwd=self.folder,
            env=os.environ | {"OMP_NUM_THREADS": str(threads), **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, source, **options):
        job = self.start(source, **options)
        return *job.communicate(), job.returncode


@pytest.fixture
def warm(tmp_path):
    (tmp_path / "runtime/job.py").write_text("import yaml")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", RUN], cwd=tmp_path, **pipes) as run:
        yield Warm(tmp_path, run)


def wait_for_end(pid):
    for _ in range(2000):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.01)
    pytest.fail("The job is still running.")


def test_job_finds_its_libraries_loaded_and_nothing_of_the_last_job(warm):
    source = (
        "import json, os, sys\n"
        "print(json.dumps(['yaml' in sys.modules, os.getenv('OWN'), hasattr(sys, 'left')]))\n"
        "sys.left = 1"
    )
    assert json.loads(warm.finish(source, OWN="a b")[0]) == [True, "a b", False]
    assert json.loads(warm.finish(source)[0]) == [True, None, False]
    assert json.loads(warm.finish(source, threads=2)[0]) == [False, None, False]


def test_status_and_messages_are_the_jobs_own(warm):
    assert warm.finish("print(__name__); raise SystemExit(3)") == ("__main__\n", "", 3)
    _, message, status = warm.finish("import no_such_library")
    assert ("No module named 'no_such_library'" in message, status) == (True, 1)
    _, message, status = warm.finish("import os; os.kill(os.getpid(), 9)")
    assert ("SIGKILL" in message, status) == (True, 137)


def test_job_ends_when_its_command_is_killed_and_others_go_on(warm):
    with warm.start(SLEEPS) as job:
        pid = int(job.stdout.readline())
        assert warm.finish("print(1)") == ("1\n", "", 0)
        job.kill()
    wait_for_end(pid)
    assert warm.finish("print(2)") == ("2\n", "", 0)


def test_job_ends_when_the_run_is_killed(warm):
    with warm.start(SLEEPS) as job:
        pid = int(job.stdout.readline())
        warm.run.kill()
        wait_for_end(pid)
    assert job.returncode == 128 + signal.SIGKILL


def test_only_libraries_that_two_jobs_import_are_loaded_and_torch_not_beside_a_gpu():
    def jobs(*names, has_gpu=False):
        scripts = (bundle.SCRIPTS / f"{name}.py" for name in names)
        return [ScriptJob(script, 1, has_gpu, script.stem == "fit_model") for script in scripts]

    assert "torch" in shared_libraries(jobs("fit_model", "train_mlc"))
    for mixed in (jobs("fit_model", "label_reports"), jobs("fit_model", "train_mlc", has_gpu=True)):
        packages = {name.partition(".")[0] for name in shared_libraries(mixed)}
        assert "pandas" in packages
        assert not packages & {"torch", "timm", "cxrgen"}


def test_variable_turns_the_servers_off(monkeypatch):
    monkeypatch.setenv(COLD_VARIABLE, "1")
    assert start_servers([ScriptJob(bundle.SCRIPTS / "fit_model.py", 1, False)]) == ""
