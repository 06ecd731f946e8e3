"""A frozen backbone's features, computed once per cohort."""

from pathlib import Path

import torch
from tqdm import tqdm

from cxrgen.artifacts.arrays import map_array, write_array
from cxrgen.models.backbones import VIEWS, FrozenBackbone
from cxrgen.models.settings import BackboneSettings
from cxrgen.systems.weights import load_weights

BATCH_SIZE = 8


def cache_features(
    films: Path,
    weights: Path,
    settings: BackboneSettings,
    device: torch.device,
    path: Path,
    frontal_only: bool = False,
) -> None:
    """Write float32 [studies, views, channels, grid, grid], in the order of the packed films."""
    backbone = FrozenBackbone(settings)
    load_weights(backbone.network, weights)
    backbone.to(device)
    packed = map_array(films)[:, : 1 if frontal_only else VIEWS]
    blocks = (
        backbone(torch.tensor(packed[start : start + BATCH_SIZE], device=device)).cpu().numpy()
        for start in tqdm(range(0, len(packed), BATCH_SIZE), desc="Features", unit="batch")
    )
    write_array(blocks, len(packed), path)
