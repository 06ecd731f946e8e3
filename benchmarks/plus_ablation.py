"""What each part of `no-arl-plus` and `arl-plus` earns on validation. See docs/arl.md.

Measured on the 208 validation studies of the first fold of `iu-folds`, with one seed and `r2gen`
tokens. CIDEr swings by .1 from one epoch to the next. Loss is the cross-entropy of a report. A dash
stands for a figure that the manual has.

variant                                     loss  CIDEr  macro F1  distinct reports  reward's r
no-arl-plus                                 13.2  -      -         50
  without the visual vector                 13.2  .42    .117      5
  without reading the last sentence's words 14.3  .57    .117      69
arl-plus                                    12.8  -      -         76                -
  no cross-entropy                          13.1  .57    .208      75                .88

Given the true findings, `no-arl-plus` has a macro F1 of .999 over the observations with at least 50
training studies.
"""

import argparse
import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from sklearn.metrics import f1_score

from cxrgen.methods.plus.cross_entropy import CrossEntropy, Split, prepare
from cxrgen.methods.plus.model import PlusDescription, PlusModel, Writer
from cxrgen.methods.plus.policy_gradient import PolicyGradient
from cxrgen.methods.plus.settings import ReinforcedPlusSettings, SupervisedPlusSettings
from cxrgen.methods.plus.targets import SentenceTargets
from cxrgen.methods.probes.directions import part_sizes
from cxrgen.models.plus.sentence_types import FindingPlan
from cxrgen.training.loop import fit
from cxrgen.training.packed import PackedStudies
from cxrgen.training.reward_correlation import stated_observations

REINFORCED: dict[str, dict[str, Any]] = {
    "arl-plus": {},
    "fluency alone": {"fluency_weight": 1},
    "accuracy alone": {"fluency_weight": 0},
    "classes not balanced": {"class_balance": 0},
    "no cross-entropy": {"cross_entropy_weight": 0},
}
COMMON = 50  # Training studies.


def show(name: str, writer: Writer, val: Split, **further: float) -> None:
    with torch.no_grad():
        measures = CrossEntropy(writer.eval(), val, val).validate() | further
    print(name, *(f"{key} {value:.3f}" for key, value in measures.items()), sep="\t", flush=True)


def f1_given_the_truth(writer: Writer, train: Split, val: Split) -> float:
    true = val.observations.bool()
    plan = FindingPlan(true[:, 1:], torch.zeros_like(true[:, 1:]))
    stated = stated_observations(writer.texts(writer.write(val.encoded.visual, plan)))
    scores = f1_score(true.numpy(), stated, average=None, zero_division=0)
    return float(scores[(train.observations.sum(dim=0) >= COMMON).numpy()].mean())


def blind(split: Split) -> Split:
    return replace(split, encoded=split.encoded._replace(visual=0 * split.encoded.visual))


def deafen(writer: Writer) -> None:
    writer.decoder.from_sentence.weight.requires_grad_(False).zero_()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="samples.parquet of a cohort or a fold")
    parser.add_argument("features", type=Path, nargs=2, help="those of ResNet-18, then ConvNeXt")
    given = parser.parse_args()
    packed = [
        PackedStudies.read(given.samples, split, given.features) for split in ("train", "val")
    ]
    settings = SupervisedPlusSettings.model_validate({"image_size": 224, "probes": {}})
    targets = SentenceTargets(list(packed[0].table["findings"]), settings.min_sentences)
    parts = part_sizes(settings.probes)
    torch.manual_seed(0)
    description = PlusDescription(settings=settings, parts=parts, types=targets.types)
    model = PlusModel(description, targets.vocabulary)
    train, val = prepare(model, targets, packed[0], packed[1], seed=0)

    def supervised(
        name: str, train: Split, val: Split, change: Callable[[Writer], None] = lambda _: None
    ) -> Writer:
        torch.manual_seed(0)
        change(writer := copy.deepcopy(model.writer))
        fit(CrossEntropy(writer, train, val), settings.training)
        show(name, writer, val, f1_given_the_truth=f1_given_the_truth(writer, train, val))
        return writer

    base = supervised("no-arl-plus", train, val)
    supervised("no visual vector", blind(train), blind(val))
    supervised("last sentence's words not read", train, val, deafen)
    for name, changed in REINFORCED.items():
        torch.manual_seed(0)
        varied, writer = ReinforcedPlusSettings(base="", **changed), copy.deepcopy(base)
        history = fit(PolicyGradient(varied, writer, train, val), varied.training)
        correlation = history.query("kept and metric == 'val_reward_correlation'")["value"].item()
        show(name, writer, val, reward_correlation=correlation)
        if not changed:
            writer.decoder = base.decoder
            show("its thresholds, with the base's decoder", writer, val)


if __name__ == "__main__":
    main()
