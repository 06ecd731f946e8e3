"""Starting local jobs quickly. Most of a short job is importing libraries, so that is done once.

Libraries read their number of threads when they load, so each number has a server of its own.
"""

import atexit
import os
import shlex
import socket
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cxrgen.runtime.code import imported_at_start

COLD_VARIABLE = "CXRGEN_COLD_JOBS"
# Those that are slow to import, and are known to work in a fork.
_LIBRARIES = {
    *("numpy", "pandas", "pyarrow", "pydantic", "PIL", "yaml", "tqdm", "filelock", "jinja2"),
    *("matplotlib", "scipy", "sklearn", "torch", "timm"),
}
# What a library's jobs go on to import while they work.
_LATER = {
    "torch": ("torch._dynamo", "timm", "safetensors.torch"),
    "matplotlib": ("matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"),
    "pyarrow": ("pyarrow.dataset", "pyarrow.pandas_compat"),
}
_PREAMBLE = ("snakemake.iocontainers", "snakemake.logging")
# Those that Snakemake sets for a job.
_THREAD_VARIABLES = (
    *(f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
)


class ScriptJob(NamedTuple):
    script: Path
    threads: int
    has_gpu: bool
    loads_network: bool = False  # Its script imports torch only when it meets one.


def start_servers(jobs: Iterable[ScriptJob]) -> str:
    """Returns the words to put before each job's command. The servers end with this process."""
    if sys.platform != "linux" or os.environ.get(COLD_VARIABLE):  # On macOS, a fork is unsafe.
        return ""
    by_threads = defaultdict(list)
    for job in jobs:
        by_threads[job.threads].append(job)
    if not by_threads:
        return ""
    folder = tempfile.TemporaryDirectory(prefix="cxrgen-")  # Only its owner can connect.
    atexit.register(folder.cleanup)
    for threads, served in by_threads.items():
        with suppress(OSError):  # Without a server, a job starts Python itself.
            _start_server(Path(folder.name), threads, shared_libraries(served))
    client = Path(__file__).with_name("warm_client.py")
    return shlex.join([sys.executable, "-I", "-S", str(client), folder.name])


def shared_libraries(jobs: Sequence[ScriptJob]) -> list[str]:
    """The dotted names, of modules or in them, that two or more of the jobs import."""
    counts = Counter(name for job in jobs for name in _libraries(job.script, job.loads_network))
    # CUDA does not work in the fork of a process that has touched it.
    barred = {"torch", "timm", "safetensors"} if any(job.has_gpu for job in jobs) else set()
    return sorted(name for name, n in counts.items() if n > 1 and _package(name) not in barred)


def _start_server(folder: Path, threads: int, libraries: list[str]) -> None:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / str(threads)))
        listener.listen(socket.SOMAXCONN)
        program = [sys.executable, "-P", "-m", "cxrgen.runtime.warm_server"]
        server = subprocess.Popen(
            [*program, str(listener.fileno()), *_PREAMBLE, *libraries],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads)),
        )
    atexit.register(_stop, server)


def _stop(server: subprocess.Popen[bytes]) -> None:
    try:
        server.communicate(timeout=0.5)
    except subprocess.TimeoutExpired:  # It is still importing, for a run that failed early.
        server.kill()
        server.wait()


@cache
def _libraries(script: Path, loads_network: bool) -> frozenset[str]:
    names = {name for name in imported_at_start(script) if _package(name) in _LIBRARIES}
    names |= {"torch"} if loads_network else set()
    return frozenset(names.union(*(_LATER.get(_package(name), ()) for name in names)))


def _package(module: str) -> str:
    return module.partition(".")[0]
