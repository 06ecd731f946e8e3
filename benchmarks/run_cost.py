"""Run a command, then print its time and the peak memory of all its processes together.

python benchmarks/run_cost.py cxrgen run --preset iu-cpu

Each job of a run starts Python anew. Forking them from a process that has imported the libraries
was tried, and saved only a sixth of a demo's time.
"""

import os
import sys
import time
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

SAMPLE_SECONDS = 0.1


class Cost(NamedTuple):
    status: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def resident_bytes(root: psutil.Process) -> int:
    """Shared pages count once per process, so this is an upper bound."""
    total = 0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def measure(command: list[str], **options: Any) -> Cost:
    """`options` are those of `subprocess.Popen`."""
    before, peak = os.times(), 0
    process = psutil.Popen(command, **options)
    while process.poll() is None:
        peak = max(peak, resident_bytes(process))
        time.sleep(SAMPLE_SECONDS)
    _, _, user, system, elapsed = (now - then for now, then in zip(os.times(), before, strict=True))
    return Cost(process.returncode, elapsed, user + system, peak)


def main(command: list[str]) -> int:
    status, seconds, cpu_seconds, peak = measure(command)
    times = f"{seconds / 60:.1f} minutes, {cpu_seconds / 60:.1f} CPU-minutes"
    print(f"{times}, peak memory {peak / 1e9:.2f} GB")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
