"""Where the film is lost in a trained `coatt`, on the validation split. See docs/systems.md.

python benchmarks/coatt_collapse.py MODEL SAMPLES FEATURES
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import chain, compress, cycle
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import NO_FINDING, OBSERVATIONS, binarize
from cxrgen.methods.supervised.model import load_network
from cxrgen.models.system import Generator
from cxrgen.training.packed import PackedStudies
from cxrgen.training.studies import ReportedStudies
from cxrgen.training.validation import auc

SAMPLES = 5  # Reports drawn for each study.
FINDINGS = np.array(OBSERVATIONS) != NO_FINDING


@torch.no_grad()
def diagnose(generator: Generator, studies: PackedStudies) -> dict[str, object]:
    val = ReportedStudies(studies, generator, torch.device("cpu"), None)
    batch, labeler = val.batch(list(range(len(val)))), Labeler()
    encoding, decoder = generator.encoder(batch.images, batch.concepts), generator.decoder

    @cache
    def is_abnormal(sentence: str) -> bool:
        return binarize(labeler.label_all([sentence]), True)[0, FINDINGS].any()

    def write(sample: bool) -> list[list[str]]:
        reports = decoder.decode(encoding, sample).reports
        return [[generator.vocabulary.decode([words]) for words in report] for report in reports]

    def share_abnormal(reports: Iterable[list[str]]) -> float:
        return fmean(any(map(is_abnormal, report)) for report in reports)

    def word_loss(**changed: torch.Tensor) -> float:
        return decoder.losses(replace(encoding, **changed), batch.reports)["word"].item()

    true = batch.observations.numpy()[:, FINDINGS].any(axis=1)
    drawn = [report for _ in range(SAMPLES) for report in write(sample=True)]
    ill, well = ([*compress(drawn, cycle(kind))] for kind in (true, ~true))
    said = Counter(chain(*ill))
    counts = [[n for text, n in said.items() if is_abnormal(text) == kind] for kind in (1, 0)]
    tags = batch.labels[:, len(OBSERVATIONS) :]
    areas = [auc(a, b) for a, b in zip(tags.T.numpy(), encoding.mesh.T.numpy(), strict=True)]
    return {
        "Studies": len(val),
        "References with a finding": true.mean(),
        "Greedy reports with a finding": share_abnormal(write(sample=False)),
        "Sampled reports with a finding, for abnormal studies": share_abnormal(ill),
        "Sampled reports with a finding, for normal studies": share_abnormal(well),
        "Sentences sampled for abnormal studies": said.total(),
        "Those with a finding": sum(counts[0]),
        "Times that the commonest with a finding was sampled": max(counts[0], default=0),
        "Times that the commonest without was": max(counts[1], default=0),
        "Mean AUC of the tags": np.nanmean(areas),
        "Word loss of a report": word_loss(),
        "With another study's tags": word_loss(mesh=encoding.mesh.roll(1, 0)),
        "With the true tags first": word_loss(mesh=encoding.mesh + tags),
        "With another study's regions": word_loss(regions=encoding.regions.roll(1, 0)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "samples", "features"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    studies = PackedStudies.read(arguments.samples, "val", [arguments.features])
    for name, value in diagnose(load_network(arguments.model).system.generator, studies).items():
        print(f"| {name} | {value:.4g} |")


if __name__ == "__main__":
    main()
