"""How a cohort's files, bytes and time grow with its studies, on phantoms.

python benchmarks/disk_growth.py NEW_FOLDER [--studies 100 1000]

It packs 224 px films and pools ResNet-18's features in two ways, as the IU presets do. Then it
times shuffled batches through each index, beside the same rows as a memory-mapped array.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import yaml

from cxrgen.models.settings import BackboneSettings
from cxrgen.planning.paths import FEATURES, FILMS, backbone_key, fill
from cxrgen.runtime.shards import IndexedArray, StudyArray, open_array

RESNET = {"name": "resnet18", "pretrained": False, "frozen": True}
POOLINGS = [RESNET | {"stages": 2, "grid": 2}, RESNET | {"stages": 3, "grid": 4}]
BATCH_SIZE, EPOCHS = 20, 6


def run(folder: Path, *targets: Path) -> float:
    """Its seconds of CPU time, Snakemake's included."""
    command = [Path(sys.executable).with_name("cxrgen"), "run", *targets, "--cores", "1"]
    before = os.times()
    with (folder / "log.txt").open("a") as log:
        subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def batch_times(array: StudyArray) -> tuple[float, float]:
    """Milliseconds of CPU time for a batch, in the first epoch and in the median later one."""
    generator, epochs = np.random.default_rng(0), []
    for _ in range(EPOCHS):
        batches = np.array_split(generator.permutation(len(array)), len(array) // BATCH_SIZE)
        started = time.process_time()
        for rows in batches:
            array[rows]
        epochs.append(1000 * (time.process_time() - started) / len(batches))
    return epochs[0], float(np.median(epochs[1:]))


def measure(folder: Path, studies: int) -> None:
    cohort = {
        "image_size": 224,
        "selection": {"require_labels": False, "max_normal_share": 1},
        "grounded": {"backbones": POOLINGS},
    }
    folder.mkdir(parents=True)
    settings = {"sources": {"phantom": {"studies": studies}}, "cohorts": {"demo": cohort}}
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    keys = [backbone_key(BackboneSettings.model_validate(pooling)) for pooling in POOLINGS]
    indexes = [fill(FILMS, cohort="demo")]
    indexes += [fill(FEATURES, cohort="demo", size="", views="", backbone=key) for key in keys]
    run(folder, Path("results/cohorts/demo/selected.parquet"))
    seconds = run(folder, *indexes)

    print(f"\n{len(open_array(folder / indexes[0]))} studies, {seconds:.0f} s of CPU time")
    for part in ("sources/phantom/cache", "cohorts/demo/images"):
        files = [file for file in (folder / "results" / part).rglob("*") if file.is_file()]
        print(f"{part}: {len(files)} files, {sum(f.stat().st_size for f in files) / 1e6:.2f} MB")
    for index in indexes:
        IndexedArray.read(folder / index).export(whole := folder / "whole.npy")
        times = [*batch_times(open_array(folder / index)), *batch_times(open_array(whole))]
        line = "index {:.2f} ms, then {:.2f}; mapped {:.2f} ms, then {:.2f}".format(*times)
        print(f"{open_array(whole).shape[1:]}: {line}", flush=True)
        whole.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="It is left for you to delete.")
    parser.add_argument("--studies", type=int, nargs="+", default=[100, 1000])
    options = parser.parse_args()
    for studies in options.studies:
        measure(options.folder / str(studies), studies)


if __name__ == "__main__":
    main()
