"""The built-in labeler's speed in CPU time, and how its time grows with a text's length.

python benchmarks/labeler_speed.py NLMCXR_reports.tgz
"""

import argparse
import gc
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from labeler_reports import read_reports

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.mesh.tagger import MeshTagger

# Repeated into one text. Most never end a sentence, so a scan from every word would be quadratic.
UNITS = (
    "No effusion. ",
    "no effusion, ",
    "effusion or ",
    "edema has resolved ",
    "heart and mediastinum enlarged, ",
    "effusion, is not seen, ",
    "very possibly ",
    "tube: no ",
    "history: a\n",
    "dr. ",
    "\n ",
    "x",
)
SHORT, LONG = 20_000, 640_000


def cpu_seconds(work: Callable[[str], object], texts: Sequence[str]) -> float:
    start = time.process_time()
    for text in texts:
        work(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    reports = read_reports(parser.parse_args().reports)
    texts = sorted(set(reports["findings"] + " " + reports["impression"]))
    labeler = Labeler()
    for name, work in (("labeler", labeler.label), ("tagger", MeshTagger().tag)):
        rate = len(texts) / cpu_seconds(work, texts)
        print(f"{name}: {rate:.0f} reports a second ({len(texts)} distinct)")
    gc.disable()  # As timeit does: one full collection would swamp a short text's time.
    print(f"Labeler's microseconds a character, at {SHORT} and {LONG} characters")
    for unit in UNITS:
        costs = (
            cpu_seconds(labeler.label, [unit * (length // len(unit))]) / length * 1e6
            for length in (SHORT, LONG)
        )
        print(f"{unit!r:36}", *(f"{cost:6.2f}" for cost in costs))


if __name__ == "__main__":
    main()
