"""Try a GPU within ten minutes: every stage of full-arl, the CUDA tests, and the speed benchmark.

First pack some real films, on any machine:

    cxrgen run --preset iu-cpu --set cohorts.iu.selection.sample=300 \
        results/cohorts/iu/samples.parquet results/cohorts/iu/images/films.index

Copy the cohort's folder and its source's cache/ to the GPU's machine. There, in a checkout with
pytest and Hypothesis, and with no need of a network or of Snakemake:

    python benchmarks/gpu_check.py results/cohorts/iu

Each part runs in a process of its own, and is stopped if it is late. gpu-check.json gets its
status, time and last lines as soon as it ends. The parts:

- device names the card and tries a small sum. If that fails, nothing else runs: see "Older cards
  and drivers" in docs/start.md.
- stages trains the MLC, the generator, the discriminators and ARL, each for two epochs of 100
  studies, and then writes reports from the saved folder. Networks, batches and optimisers are the
  preset paper's, and weights start at random. It gives each stage's time and peak memory.
- tests runs the CUDA tests, resuming from a checkpoint, and the fast path against the baseline.
- speed runs speed.py's four works of the networks, for three rounds.

`--device cpu` rehearses it with two studies a batch and one step a stage, which passes on IU
X-Ray's films in under three minutes of one core. Whether a GPU ends every part in its time is not
known.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TESTS = ("training/test_cuda.py", "training/test_resume.py", "models/test_against_literal.py")
KEPT_LINES = 60
DESCRIBE = """
import sys, torch
from cxrgen.runtime.device import choose_device
device = choose_device(sys.argv[1])
print("PyTorch", torch.__version__)
print(torch.cuda.get_device_properties(device) if device.type == "cuda" else "CPU")
"""


def parts(cohort: Path, device: str) -> dict[str, tuple[float, list[object]]]:
    """Each has Python's arguments, and the share of the time by which it must have ended."""
    on = ["--device", device, *(["--rehearse"] if device == "cpu" else [])]
    pytest = ["-m", "pytest", "-q", "--tb=line", "-p", "no:cacheprovider"]
    return {
        "device": (0.1, ["-c", DESCRIBE, device]),
        "stages": (0.4, ["benchmarks/paper_stages.py", cohort, *on]),
        "tests": (0.65, [*pytest, *(f"tests/{file}" for file in TESTS)]),
        "speed": (0.98, ["benchmarks/speed.py", cohort / "samples.parquet", "--rounds", 3, *on]),
    }


def run(arguments: list[object], seconds: float) -> dict[str, object]:
    """In a process of its own, so that a crash or a hang costs only this part."""
    path = os.pathsep.join(filter(None, [str(ROOT / "src"), os.environ.get("PYTHONPATH")]))
    start = time.monotonic()
    try:
        ended = subprocess.run(
            [sys.executable, "-u", *map(str, arguments)],
            cwd=ROOT,
            env=os.environ | {"PYTHONPATH": path, "HF_HUB_OFFLINE": "1", "TQDM_DISABLE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
        )
        status, output = "failed" if ended.returncode else "passed", ended.stdout
    except subprocess.TimeoutExpired as expired:
        status, output = "out of time", expired.stdout or b""
    lines = output.decode(errors="replace").splitlines()[-KEPT_LINES:]
    return {"status": status, "seconds": round(time.monotonic() - start, 1), "output": lines}


def check(steps: dict[str, tuple[float, list[object]]], seconds: float, output: Path) -> bool:
    """The file is written anew after each part. Nothing follows a first part that fails."""
    results = {name: {"status": "not run"} for name in steps}
    start = time.monotonic()
    for number, (name, (share, arguments)) in enumerate(steps.items()):
        results[name] = run(arguments, start + share * seconds - time.monotonic())
        output.write_text(json.dumps(results, indent=1) + "\n")
        print(f"{name}: {results[name]['status']}", *results[name]["output"], sep="\n  ")
        if number == 0 and results[name]["status"] != "passed":
            break
    return all(result["status"] == "passed" for result in results.values())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cohort", type=Path, help="Has samples.parquet and images/films.index.")
    parser.add_argument("--device", default="cuda", help="cpu rehearses, on a few studies.")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--output", type=Path, default=Path("gpu-check.json"))
    arguments = parser.parse_args()
    for name in ("samples.parquet", "images/films.index"):
        if not (arguments.cohort / name).is_file():
            parser.error(f"{arguments.cohort / name} does not exist. See docs/speed.md.")
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    steps = parts(arguments.cohort.resolve(), arguments.device)
    sys.exit(not check(steps, 60 * arguments.minutes, arguments.output))


if __name__ == "__main__":
    main()
