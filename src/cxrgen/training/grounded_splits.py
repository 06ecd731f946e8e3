"""`grounded` applied to a whole split."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor

from cxrgen.grounded.curve import STRICTNESSES
from cxrgen.grounded.system import Grounded
from cxrgen.systems.system import WrittenReport
from cxrgen.training.studies import Studies


def read_split(samples: str | Path, split: str, images: Iterable[str | Path]) -> list[Studies]:
    """The same studies once for each file of features."""
    return [Studies(Path(samples), split, Path(file), torch.device("cpu")) for file in images]


def likeness_to_training(model: Grounded, studies: Sequence[Studies]) -> Tensor:
    batches = ([each.images(rows) for each in studies] for rows in studies[0].in_order())
    return torch.cat([model.likeness(images) for images in batches])


def write_grounded(model: Grounded, studies: Sequence[Studies]) -> list[WrittenReport]:
    likeness = likeness_to_training(model, studies)
    return model.write(model.decide(model.probabilities(likeness)), model.chances(likeness))


def strictness_curve(model: Grounded, studies: Sequence[Studies]) -> pd.DataFrame:
    """In the columns of the CURVE artifact."""
    probabilities = model.probabilities(likeness_to_training(model, studies))
    true, chosen = studies[0].observations[:, 1:].bool(), model.description.settings.strictness
    rows = []
    for strictness in sorted({*STRICTNESSES, chosen}):
        stated = model.decide(probabilities, strictness)
        counts = {"true": true, "stated": stated, "right": true & stated}
        rows.append(
            {"strictness": strictness, "chosen": strictness == chosen, "studies": len(true)}
            | {name: int(each.sum()) for name, each in counts.items()}
        )
    return pd.DataFrame(rows)
