"""MvH-AttL-MC (Yuan et al. 2019): sentences attend to the views, and words to the concepts."""

from torch import Tensor, nn
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.attention import AttentiveSentences
from cxrgen.models.backbones import VIEWS
from cxrgen.models.cnn_encoder import PerViewEncoder
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.topic_decoder import TopicDecoder
from cxrgen.models.word_decoder import WordDecoder


class MultiViewEncoder(PerViewEncoder):
    """Each view predicts every concept. Its regions are the two views."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        concepts = len(OBSERVATIONS) + blueprint.mesh_terms
        self.to_concepts = nn.Linear(2 * blueprint.settings.size, concepts)

    def forward(self, images: Tensor, concepts: Tensor) -> Encoding:
        views = self.view_cells(images).mean(dim=2)
        logits = self.to_concepts(views)
        observations, mesh = logits.sigmoid().mean(dim=1).tensor_split([len(OBSERVATIONS)], dim=1)
        return Encoding(views.mean(dim=1), observations, mesh, self.to_regions(views), logits)

    def losses(self, encoding: Encoding, labels: Tensor) -> dict[str, Tensor]:
        concept = functional.binary_cross_entropy_with_logits(
            encoding.logits, labels[:, None].expand_as(encoding.logits), reduction="sum"
        )
        frontal, lateral = encoding.logits.sigmoid().unbind(dim=1)
        return {
            "concept": concept / (VIEWS * len(labels)),
            "disagreement": (frontal - lateral).square().sum() / len(labels),
        }


class MvhDecoder(TopicDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        sentences = AttentiveSentences(blueprint.settings.size, layers=1)
        super().__init__(blueprint, sentences, WordDecoder(blueprint))
