"""The built-in labeler's speed in CPU time.

python benchmarks/labeler_speed.py NLMCXR_reports.tgz
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from labeler_reports import read_reports

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.mesh.tagger import MeshTagger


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


if __name__ == "__main__":
    main()
