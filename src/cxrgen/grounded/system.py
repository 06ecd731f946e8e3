"""`grounded`: probes on frozen features decide the findings, and a composer words the report."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd
import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.grounded.composer import Composer
from cxrgen.grounded.settings import GroundedSettings
from cxrgen.grounded.wording import FINDINGS, NOTHING_SEEN, STATEMENTS
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.backbones import VIEWS, FrozenBackbone
from cxrgen.settings_base import Settings
from cxrgen.systems.floors import flat_features
from cxrgen.systems.system import WrittenReport

THUMBNAIL_SIDE = 32
_ROWS_AT_ONCE = 256
_OUR_OWN = {NOTHING_SEEN, *STATEMENTS.values()}


class GroundedDescription(Settings):
    settings: GroundedSettings
    image_size: PositiveInt
    parts: list[PositiveInt]  # The size of each part of the features.


class Grounded(nn.Module):
    """`images` are each backbone's features, or just the films if there is no backbone."""

    mean: Tensor
    spread: Tensor
    memory: Tensor  # The training studies' directions.
    bars: Tensor  # The probability above which each observation is stated, at strictness 1.
    probes: Tensor  # From the likeness to each training study, to each observation's log-odds.
    intercepts: Tensor
    unmixing: Tensor  # From the same, to the chance that each one's report is this study's.

    def __init__(self, description: GroundedDescription, wording: pd.DataFrame) -> None:
        super().__init__()
        self.description, self.wording = description, wording
        self.backbones = nn.ModuleList(
            FrozenBackbone(backbone) for backbone, _ in description.settings.readers
        )
        studies, size = len(wording), sum(description.parts)
        self.register_buffer("memory", torch.zeros(studies, size, dtype=torch.float16))
        for name, shape in {
            "mean": (size,),
            "spread": (size,),
            "bars": (len(OBSERVATIONS),),
            "probes": (studies, len(OBSERVATIONS)),
            "intercepts": (len(OBSERVATIONS),),
            "unmixing": (studies, studies),
        }.items():
            self.register_buffer(name, torch.zeros(shape))

    @cached_property
    def composer(self) -> Composer:
        settings = self.description.settings
        return Composer(self.wording, settings.bleu_weight, settings.max_edits)

    @torch.no_grad()
    def read(self, films: Tensor) -> list[Tensor]:
        """The `images` of uint8 [batch, 2, size, size]."""
        readers = zip(self.backbones, self.description.settings.readers, strict=True)
        return [backbone(films[:, :views]) for backbone, (_, views) in readers] or [films]

    def direction(self, features: Tensor) -> Tensor:
        """Of unit length, to which every part adds the same."""
        parts = ((features - self.mean) / self.spread).split(self.description.parts, dim=1)
        units = [functional.normalize(part, dim=1) for part in parts]
        return torch.cat(units, dim=1) / float(len(units) ** 0.5)

    def likeness(self, images: Sequence[Tensor]) -> Tensor:
        """The cosine with each training study, [batch, studies]."""
        return self.likeness_of(self.direction(flatten(images)))

    def likeness_of(self, directions: Tensor) -> Tensor:
        blocks = self.memory.split(_ROWS_AT_ONCE)
        return torch.cat([directions @ block.float().T for block in blocks], dim=1)

    def probabilities(self, likeness: Tensor) -> Tensor:
        """Of the 14 observations."""
        return (likeness @ self.probes + self.intercepts).sigmoid()

    def decide(self, probabilities: Tensor, strictness: float | None = None) -> Tensor:
        """Which of FINDINGS to state."""
        strictness = self.description.settings.strictness if strictness is None else strictness
        return (probabilities > strictness * self.bars)[:, 1:]

    def chances(self, likeness: Tensor) -> Tensor:
        """Each row sums to 1. Being a regression's weights, some are negative."""
        return summing_to_one(likeness @ self.unmixing)

    def write(self, stated: Tensor, chances: Tensor) -> list[WrittenReport]:
        reports = []
        for own, row in zip(stated, chances.double().numpy(), strict=True):
            sentences = self.composer.compose(named(own), row)
            retrieved = [sentence not in _OUR_OWN for sentence in sentences]
            reports.append(WrittenReport(sentences, retrieved))
        return reports


def named(stated: Tensor) -> list[str]:
    return [name for name, is_stated in zip(FINDINGS, stated.tolist(), strict=True) if is_stated]


def summing_to_one(weights: Tensor) -> Tensor:
    return weights + (1 - weights.sum(dim=1, keepdim=True)) / weights.shape[1]


def flatten(images: Sequence[Tensor]) -> Tensor:
    """[batch, features]: by backbone, then view, then stage."""
    return torch.cat([flat_features(each, THUMBNAIL_SIDE) for each in images], dim=1)


def part_sizes(settings: GroundedSettings) -> list[int]:
    """A part is one stage of one backbone, on one view."""
    sizes = []
    for backbone, views in settings.readers:
        with torch.device("meta"):
            stages = FrozenBackbone(backbone).network.feature_info.channels()
        sizes += [channels * backbone.grid**2 for channels in stages] * views
    return sizes or [THUMBNAIL_SIDE**2] * VIEWS
