"""The encoder of Hou et al. (section III-B): a CNN branch beside the fixed MLC branch."""

from torch import Tensor, nn

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.backbones import adapter, build_stem
from cxrgen.models.interfaces import Blueprint, Encoder, Encoding


class TwoBranchEncoder(Encoder):
    """The MLC is fixed once trained, so its probabilities arrive ready-made."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        settings = blueprint.settings
        self.stem = build_stem(settings.backbone)
        self.dropout = nn.Dropout(settings.visual_dropout)
        self.adapter = adapter(self.stem.channels, 2 * settings.size)

    def forward(self, images: Tensor, concepts: Tensor) -> Encoding:
        visual = self.adapter(self.dropout(self.stem.maps(images))).mean(dim=(2, 3))
        return Encoding(visual, concepts[:, : len(OBSERVATIONS)], concepts[:, len(OBSERVATIONS) :])
