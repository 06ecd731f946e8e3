"""`cxrgen score` on R2Gen's 590 test reports, against the default of another checkout.

python benchmarks/score_speed.py annotation.json --baseline ../first-release

Each reference is scored against a training report. Times are CPU seconds, Java's included.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import pandas as pd

CHECKOUT = Path(__file__).resolve().parents[1]
CHOICES = ("", "--skip meteor", "--only bleu,rouge_l,cider,clinical")


def cpu_seconds(checkout: Path, table: Path, options: str) -> float:
    program = [sys.executable, "-c", "from cxrgen.cli.main import app; app()"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [*program, "score", str(table), *options.split()],
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("annotation", type=Path)
    parser.add_argument("--baseline", type=Path, required=True, help="a checkout")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    splits = json.loads(given.annotation.read_bytes())
    references = [study["report"] for study in splits["test"]]
    generated = [study["report"] for study in splits["train"][: len(references)]]
    ways = {"the baseline": (given.baseline.resolve(), "")}
    ways |= {options or "the default": (CHECKOUT, options) for options in CHOICES}
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "reports.csv")
        pd.DataFrame({"reference": references, "generated": generated}).to_csv(table, index=False)
        for _ in range(given.rounds):
            for name, (checkout, options) in ways.items():
                times[name].append(cpu_seconds(checkout, table, options))
    for name, seconds in times.items():
        ratio = median(times["the baseline"]) / median(seconds)
        print(f"{name:36} {median(seconds):5.1f} s  {ratio:4.1f} times as fast")


if __name__ == "__main__":
    main()
