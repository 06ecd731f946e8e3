"""Fitting the floors. Reports are the training split's; the constant is chosen on validation."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch

from cxrgen.systems.floors import Floor, FloorDescription, flat_features
from cxrgen.systems.weights import load_weights
from cxrgen.text.cider import Cider, similarity
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.training.studies import Studies

# The commonest training reports. Trying all of MIMIC-CXR's would take hours.
CONSTANT_CANDIDATES = 500


def fit_floor(
    description: FloorDescription, train: Studies, val: Studies, backbone_weights: Path | None
) -> Floor:
    reports = list(train.table["findings"])
    if description.floor == "constant":
        return Floor(description, [choose_constant(reports, list(val.table["findings"]))])
    if description.floor == "random":
        return Floor(description, reports)
    features = torch.cat([flat_features(train.images(rows)) for rows in train.in_order()])
    floor = Floor(description.model_copy(update={"feature_size": features.shape[1]}), reports)
    floor.remember(features)
    if backbone_weights:
        load_weights(floor.backbone.get_submodule("network"), backbone_weights)
    return floor


def choose_constant(candidates: Sequence[str], references: Sequence[str]) -> str:
    """By CIDEr, which also chooses each trained system's epoch."""
    corpus = [r2gen_tokens(text) for text in references]
    cider = Cider(corpus)
    weighed = [cider.weigh(tokens) for tokens in corpus]

    def total(candidate: str) -> float:
        ours = cider.weigh(r2gen_tokens(candidate))
        return sum(similarity(ours, reference) for reference in weighed)

    commonest = Counter(candidates).most_common(CONSTANT_CANDIDATES)
    return max((candidate for candidate, _ in commonest), key=total)
