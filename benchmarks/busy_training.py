"""An epoch of the demo's generator on two threads: alone, and beside one busy process.

taskset -c 0,1 python benchmarks/busy_training.py

It needs two idle cores. Further arguments go to `cxrgen run`, and PYTHONPATH chooses the checkout.

It shows why a local run sets OMP_WAIT_POLICY=PASSIVE, unless the user has set it: by default,
PyTorch's threads spin while they wait, which takes the core from the thread that they wait for.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

EPOCHS = 3


def epoch_seconds(folder: str, seed: int) -> float:
    model = f"results/cohorts/demo/models/no-arl/seed{seed}"
    settings = [
        f"cohorts.demo.{branch}.training.max_epochs={EPOCHS}" for branch in ("mlc", "generator")
    ]
    program = [sys.executable, "-c", "from cxrgen.cli.main import app; app()"]
    arguments = [
        model,
        "--cores",
        "2",
        *(f"--set={setting}" for setting in settings),
        *sys.argv[1:],
    ]
    subprocess.run([*program, "run", *arguments], cwd=folder, check=True)
    history = pd.read_parquet(Path(folder, model, "history.parquet"))
    return float(history.query("metric == 'seconds' and epoch > 0")["value"].median())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        alone = epoch_seconds(folder, seed=0)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                beside = epoch_seconds(folder, seed=1)
            finally:
                busy.kill()
    print(f"alone {alone:.1f} s, beside {beside:.1f} s: {beside / alone:.1f} times as long")


if __name__ == "__main__":
    main()
