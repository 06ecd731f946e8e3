"""Run a command, then print its time and the peak memory of all its processes together.

python benchmarks/run_cost.py cxrgen run --preset iu-cpu

Each job of a run starts Python anew. Forking them from a process that has imported the libraries
was tried, and saved only a sixth of a demo's time.
"""

import sys
import time
from contextlib import suppress

import psutil

SAMPLE_SECONDS = 0.25


def resident_bytes(root: psutil.Process) -> int:
    """Shared pages count once per process, so this is an upper bound."""
    total = 0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def main(command: list[str]) -> int:
    started, peak = time.monotonic(), 0
    process = psutil.Popen(command)
    while process.poll() is None:
        peak = max(peak, resident_bytes(process))
        time.sleep(SAMPLE_SECONDS)
    print(f"{(time.monotonic() - started) / 60:.1f} minutes, peak memory {peak / 1e9:.2f} GB")
    return int(process.returncode)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
