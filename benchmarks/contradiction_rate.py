"""How often IU X-Ray's own findings contradict themselves, and spliced reports to check that on.

python benchmarks/contradiction_rate.py NLMCXR_reports.tgz annotation.json samples.parquet

The last two are R2Gen's split and the `iu` cohort's. No study in either's test split is used.

`--spliced 240 --seed 1` gives the reports behind the figures of docs/metrics.md. Each has up to
three sentences of an abnormal study and three of any study. They were model-labelled, by one reader
who did not see the flags. The word lists also hold the wording behind both false flags and one
miss, which the figures still count as errors. The other eight misses are an opacity beside a
narrower denial such as "no focal airspace disease" (3), a finding that the labeler does not read or
that may lie outside the lung (3), "grossly clear" beside a mass, and a misspelling.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from labeler_reports import read_reports

from cxrgen.labels.contradictions import contradictions
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.consistency import Contradictions
from cxrgen.metrics.resampling import bootstrap_weights, interval, weighted_mean
from cxrgen.text.sentences import split_sentences

SENTENCES_OF_EACH = 3


def development_reports(archive: Path, split_file: Path, samples: Path) -> pd.DataFrame:
    given = json.loads(split_file.read_bytes())
    splits = [(study["id"], split) for split, studies in given.items() for study in studies]
    splits += pd.read_parquet(samples)[["study_id", "split"]].itertuples(index=False)
    numbered = [(int(study.split("_")[0].removeprefix("CXR")), split) for study, split in splits]
    tested = {number for number, split in numbered if split == "test"}
    return read_reports(archive).loc[sorted({number for number, _ in numbered} - tested)]


def spliced(reports: pd.DataFrame, count: int, seed: int) -> Iterator[str]:
    """Sentences of a study that its coders found abnormal, then sentences of any study."""
    draw = random.Random(seed)
    abnormal = reports[reports["codes"].map(lambda codes: codes != ["normal"])]
    pools = [list(map(split_sentences, pool["findings"])) for pool in (abnormal, reports)]
    for _ in range(count):
        studies = map(draw.choice, pools)
        parts = (draw.sample(study, min(len(study), SENTENCES_OF_EACH)) for study in studies)
        yield " ".join(sentence for part in parts for sentence in part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("reports", "split_file", "samples"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--spliced", type=int, help="splice this many reports, and use those")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sheet", type=Path, help="a CSV of each report and its clashes, to read")
    options = parser.parse_args()
    reports = development_reports(options.reports, options.split_file, options.samples)
    texts = list(
        spliced(reports, options.spliced, options.seed) if options.spliced else reports["findings"]
    )
    labeler, weights = Labeler(), bootstrap_weights(len(texts), 1000, seed=0)
    start = time.process_time()
    rate = weighted_mean(weights, Contradictions(None, labeler).has_fault(texts))
    seconds = time.process_time() - start
    low, high = interval(rate)
    print(f"{rate[0] * len(texts):.0f} of {len(texts)}: {rate[0]:.1%} ({low:.1%} to {high:.1%})")
    print(f"{seconds:.1f} s of CPU time")
    if options.sheet:
        clashes = [
            "\n".join(f"{c.observation}: {c.stating} | {c.denying}" for c in found)
            for found in (contradictions(text, labeler) for text in texts)
        ]
        pd.DataFrame({"report": texts, "clashes": clashes}).to_csv(options.sheet)


if __name__ == "__main__":
    main()
