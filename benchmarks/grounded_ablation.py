"""What each part of `grounded` earns on the validation split, as a Markdown table.

python benchmarks/grounded_ablation.py results/cohorts/iu-r2gen

It reads the features that the workflow has cached, and leaves out a variant that needs others.
"""

import sys
from pathlib import Path

import numpy as np
import torch

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import binarize
from cxrgen.methods.grounded.fit import fit_grounded, images_of, labels_of
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.metrics.clinical import clinical_scores
from cxrgen.metrics.scorer import Scorer
from cxrgen.planning.paths import backbone_key
from cxrgen.training.packed import PackedStudies

DINO = {"name": "vit_small_patch14_dinov2.lvd142m", "frozen": True, "grid": 4}
ONE_THRESHOLD = "One threshold of 0.5 for every finding"
VARIANTS = {
    "As it is": {},
    "Without ConvNeXt": {"frontal_backbones": []},
    "Without ResNet-18": {"backbones": []},
    "DINOv2-small in place of ConvNeXt": {"frontal_backbones": [DINO]},
    "Thumbnails in place of both": {"backbones": [], "frontal_backbones": []},
    "No borrowing between findings": {"shared_weight": 0},
    ONE_THRESHOLD: {"strictness": 1},
    "No finding stated": {"strictness": 1000},
    "Wording that ignores the films": {"wording_ridge": 1e9},
    "Drafts chosen by CIDEr alone": {"bleu_weight": 0},
    "No edits": {"max_edits": 0},
    "Strictness 1": {"strictness": 1},
    "Strictness 1.5": {"strictness": 1.5},
}
METRICS = ("bleu_4", "cider", "f1_macro", "distinct", "contradictions")


def feature_files(cohort: Path, settings: GroundedSettings) -> list[Path]:
    return [
        cohort / "images/features" / ("frontal" if views == 1 else "") / f"{backbone_key(each)}.npy"
        for each, views in settings.readers
    ] or [cohort / "images/films.npy"]


def held_out_f1(true: torch.Tensor, stated: torch.Tensor) -> float:
    """Seven times as many studies as validation has, so it is the steadier guide."""
    no_finding = ~stated[:, :-1].any(dim=1, keepdim=True)  # A device does not rule it out.
    generated = torch.cat([no_finding, stated], dim=1).numpy()
    return clinical_scores(true.bool().numpy(), generated, np.ones((1, len(true))))["f1_macro"][0]


def main(cohort: Path) -> None:
    labeler, scorer = Labeler(), Scorer("r2gen", resamples=1, meteor=False)
    print(f"| variant | {' | '.join(METRICS)} | f1_macro, leave-one-out |")
    for name, changes in VARIANTS.items():
        settings = GroundedSettings(**changes)
        files = feature_files(cohort, settings)
        if not all(file.exists() for file in files):
            continue
        train, val = (
            PackedStudies.read(cohort / "samples.parquet", s, files) for s in ("train", "val")
        )
        model, held_out = fit_grounded(settings, 224, train, seed=0)
        if name == ONE_THRESHOLD:
            model.thresholds.fill_(0.5)
        written = model.predict(images_of(val, list(range(len(val)))))
        texts = list(val.table["findings"]), [each.report for each in written]
        labels = (binarize(labeler.label_all(each)) for each in texts)
        scores = scorer.measure(*texts, *labels).estimates
        values = [scores[metric][0] for metric in METRICS]
        values.append(held_out_f1(labels_of(train), model.decide(held_out)))
        cells = (f"{value:.0f}" if value >= 1 else f"{value:.3f}" for value in values)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
