"""cxrgen's speed against plain implementations, in one run. docs/speed.md has the figures.

python benchmarks/speed.py NLMCXR_reports.tgz [--film FILM ...] [--device cuda] [--only WORK ...]

Each figure is the median of five rounds in which the ways take turns. speed_models.py and
speed_data.py describe the works. With `--device cuda`, cxrgen is set against the baseline in fp32,
and is also timed without bf16. The goal there is three times the baseline, and is not measured yet.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median

import numpy as np
import speed_data
import speed_models
import torch
from labeler_reports import read_reports
from speed_models import FEATURES, FILMS, Workload

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.images.radiographs import decode_radiograph
from cxrgen.runtime.device import choose_device
from cxrgen.text.sentences import split_sentences

WORKS = ("decoder", "greedy", "arl", "generator", "cider", "packing")
GRAINS = (0, 2, 4)  # A larger file has more that must be decoded at any scale.


def timed(
    title: str, work: Iterator[dict[str, Callable]], items: Sequence, gpu: bool, rounds: int
) -> list:
    """Print each way's median time for an item. The ways take turns, so noise falls on all.

    On a CPU it is the process's own time, which other jobs hardly disturb. Returns their results.
    """

    def clock() -> float:
        if gpu:
            torch.cuda.synchronize()
        return time.perf_counter() if gpu else time.process_time()

    with closing(work):
        ways = next(work)
        results = [way(items) for way in ways.values()]  # Also the warm-up.
        times: dict[str, list[float]] = {name: [] for name in ways}
        for _ in range(rounds):
            for name, way in ways.items():
                start = clock()
                way(items)
                times[name].append(1000 * (clock() - start) / len(items))
    print(title)
    for name, taken in times.items():
        ratio, spread = (
            median(taken) / median(times["cxrgen"]),
            f"{min(taken):.4g} to {max(taken):.4g}",
        )
        print(f"  {name:22} {median(taken):9.4g} ms ({spread}), {ratio:.2f} times cxrgen's")
    return results


def compare_packing(originals: Sequence[Path], grain: float, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pictures = [decode_radiograph(path).grey for path in originals]
        films = speed_data.large_films(pictures, grain, Path(folder))
        size = np.mean([film.stat().st_size for film in films]) / 1e6
        title = f"Packing a JPEG of {size:.1f} MB"
        ours, plain = timed(title, speed_data.packing(), films * 10, False, rounds)
        print(f"  mean error {np.abs(ours.astype(float) - plain).mean():.2f} grey levels")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, help="IU X-Ray's archive, or a samples.parquet.")
    parser.add_argument("--film", type=Path, nargs="+", default=[], help="Radiographs to pack.")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", nargs="+", choices=WORKS)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--rehearse", action="store_true", help="A GPU's works, on two studies.")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    device = choose_device(arguments.device)
    gpu = device.type == "cuda"
    rounds = 1 if arguments.rehearse else arguments.rounds
    compare = partial(timed, rounds=rounds)
    works = arguments.only or (WORKS[:4] if gpu or arguments.rehearse else [*WORKS[:3], *WORKS[4:]])
    print(
        f"PyTorch {torch.__version__} on {torch.cuda.get_device_name(device) if gpu else 'a CPU'}"
    )

    read = SAMPLES.read if arguments.reports.suffix == ".parquet" else read_reports
    findings = read(arguments.reports)["findings"]
    texts = [text for text in findings if len(split_sentences(text)) >= 3]
    random.Random(0).shuffle(texts)
    load = Workload(texts, device, arguments.rehearse)
    if "decoder" in works:
        batches = load.batches(20 if gpu else 4, 20, FEATURES)
        compare(
            f"Decoder training, batch {len(batches[0].texts)}",
            speed_models.training(load, True),
            batches,
            gpu,
        )
    if "greedy" in works:
        batches = load.batches(20, 20, FEATURES)  # As many studies as IU X-Ray's test split.
        work = speed_models.greedy_decoding(load)
        title = f"Greedy, batch {len(batches[0].texts)}"
        ours, plain = ([*chain(*way)] for way in compare(title, work, batches, gpu))
        print(f"  {sum(a == b for a, b in zip(ours, plain, strict=True))} of {len(ours)} are equal")
    if "arl" in works:
        batches = load.batches(20 if gpu else 1, 5, FILMS)
        compare(f"An ARL step, batch {len(batches[0].texts)}", speed_models.arl(load), batches, gpu)
    if "generator" in works:
        batches = load.batches(10 if gpu else 1, 20, FILMS)
        title = f"Training with ResNet-152, batch {len(batches[0].texts)}"
        compare(title, speed_models.training(load, False), batches, gpu)
    if "cider" in works:
        studies = [texts[row : row + 3] for row in range(min(1000, len(texts) - 2))]
        ours, theirs = compare(
            "A study's CIDEr reward", speed_data.cider_reward(texts), studies, False
        )
        print(f"  largest difference {np.abs(np.subtract(ours, theirs)).max():.1g}")
    if "packing" in works and arguments.film:
        for grain in GRAINS:
            compare_packing(arguments.film, grain, rounds)


if __name__ == "__main__":
    main()
