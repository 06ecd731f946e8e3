"""CoAtt (Jing et al. 2018): one backbone predicts tags, which only sentences attend to."""

from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.attention import Attention
from cxrgen.models.baselines.cnn_rnn import PlainWords
from cxrgen.models.cnn_encoder import CnnEncoder
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.topic_decoder import SentenceLoop, TopicDecoder


class TaggingEncoder(CnnEncoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.to_tags = nn.Linear(2 * blueprint.settings.size, blueprint.mesh_terms)

    def forward(self, images: Tensor, concepts: Tensor) -> Encoding:
        encoding = super().forward(images, concepts)
        logits = self.to_tags(encoding.visual)
        return replace(encoding, mesh=logits.sigmoid(), logits=logits)

    def losses(self, encoding: Encoding, labels: Tensor) -> dict[str, Tensor]:
        total = functional.binary_cross_entropy_with_logits(
            encoding.logits, labels[:, len(OBSERVATIONS) :], reduction="sum"
        )
        return {"concept": total / len(labels)}


class CoAttendingSentences(SentenceLoop):
    def __init__(self, blueprint: Blueprint) -> None:
        size = blueprint.settings.size
        super().__init__(size)
        self.top_tags = min(blueprint.settings.coatt_tags, blueprint.mesh_terms)
        self.tag_embedding = nn.Embedding(blueprint.mesh_terms, size)
        self.visual_attention = Attention(size, size)
        self.tag_attention = Attention(size, size)
        self.to_context = nn.Linear(2 * size, size)
        self.cell = nn.LSTMCell(size, size)

    def states(self, encoding: Encoding) -> Iterator[Tensor]:
        tags = self.tag_embedding(encoding.mesh.topk(self.top_tags, dim=1).indices)
        sources = [
            (attention, items, attention.to_keys(items))
            for attention, items in (
                (self.visual_attention, encoding.regions),
                (self.tag_attention, tags),
            )
        ]
        hidden, memory = torch.zeros_like(encoding.visual).chunk(2, dim=1)
        while True:
            attended = [attention(items, keys, hidden) for attention, items, keys in sources]
            context = self.to_context(torch.cat(attended, dim=1))
            hidden, memory = self.cell(context, (hidden, memory))
            yield hidden


class CoAttDecoder(TopicDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, CoAttendingSentences(blueprint), PlainWords(blueprint))
