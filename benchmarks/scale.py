"""Time and peak memory of the workflow on a made-up tree of MIMIC-CXR's size.

python benchmarks/scale.py NEW_FOLDER [--share 0.1]

The tree has 227,835 reports and takes about 3 GB. Its films are 64 pixels wide, so the cost of
decoding real ones comes on top. Each row includes starting Snakemake.
"""

import argparse
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import yaml
from run_cost import SAMPLE_SECONDS, resident_bytes
from scale_tree import write_tree

STUDIES, SAMPLE, PACKED = 227_835, 19_364, (1_000, 10_000)
SOURCE, COHORTS = "results/sources/mimic", "results/cohorts"


def measure(folder: Path, cores: int, *arguments: str) -> tuple[float, float]:
    """Seconds and gigabytes of one `cxrgen run`, Snakemake's own included."""
    command = [Path(sys.executable).with_name("cxrgen"), "run", *arguments, "--cores", str(cores)]
    started, peak = time.monotonic(), 0
    with (folder / "log.txt").open("a") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            peak = max(peak, resident_bytes(process))
            time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        sys.exit(f"The run failed: see {folder / 'log.txt'}")
    return time.monotonic() - started, peak / 1e9


def show(name: str, seconds: float, gigabytes: float) -> None:
    print(f"| {name} | {seconds:.0f} | {gigabytes:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="It is left for you to delete.")
    parser.add_argument("--share", type=float, default=1, help="Scales every count.")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    folder, cores = options.folder, options.cores
    studies, sample, *packed = (round(n * options.share) for n in (STUDIES, SAMPLE, *PACKED))

    write_tree(folder / "tree", studies)
    selections = {
        "sample": {"sample": sample, "sample_normal_share": 0.5},
        "whole": {"views": "any", "require_labels": False, "max_normal_share": 1},
        **{f"packed-{count}": {"sample": count} for count in packed},
    }
    settings = {
        "run": ["sample"],
        "sources": {"mimic": {"root": "tree"}},
        "cohorts": {
            name: {"source": "mimic", "selection": selection}
            for name, selection in selections.items()
        },
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))

    print(f"{studies} reports, {cores} cores\n\n| stage | seconds | peak GB |\n|---|---|---|")
    show("plan (dry run)", *measure(folder, cores, "--dry-run"))
    stages = {
        "parse": [f"{SOURCE}/views.parquet"],
        "label": [f"{SOURCE}/observations.parquet", f"{SOURCE}/mesh.parquet"],
        f"select a sample of {sample}": [f"{COHORTS}/sample/selected.parquet"],
        "split it": [f"{COHORTS}/sample/samples.parquet"],
    }
    costs = []
    for name, targets in stages.items():
        costs.append(measure(folder, cores, *targets))
        show(name, *costs[-1])
    show("**these four**", sum(cost[0] for cost in costs), max(cost[1] for cost in costs))
    show("select all with findings", *measure(folder, cores, f"{COHORTS}/whole/selected.parquet"))
    show("split them", *measure(folder, cores, f"{COHORTS}/whole/samples.parquet"))
    for count in packed:
        cohort = f"{COHORTS}/packed-{count}"
        measure(folder, cores, f"{cohort}/selected.parquet")
        show(f"pack {count} studies", *measure(folder, cores, f"{cohort}/images/films.index"))

    whole = pd.read_parquet(folder / COHORTS / "whole/samples.parquet")
    drawn = pd.read_parquet(folder / COHORTS / "sample/samples.parquet")
    print(
        f"\nAll with findings: {len(whole)} studies of {whole['patient_id'].nunique()} patients. "
        f"{whole['findings'].nunique()} findings are distinct, of "
        f"{whole['findings'].str.count(' ').mean() + 1:.0f} words on average. The sample has "
        f"{len(drawn)} studies, {drawn['No Finding'].sum()} with No Finding."
    )


if __name__ == "__main__":
    main()
