"""The baselines of Hou et al.: four that caption a film, and three that are hierarchical."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.attention import Attention, AttentiveSentences, mix
from cxrgen.models.backbones import VIEWS
from cxrgen.models.cnn_encoder import CnnEncoder, PerViewEncoder
from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.part_settings import CoAttSettings, LrcnSettings
from cxrgen.models.products import Linear, LSTMCell
from cxrgen.models.topic_decoder import SentenceLoop, TopicDecoder
from cxrgen.models.word_decoder import WordDecoder
from cxrgen.models.word_loop import Rows, WordLoop


class PlainWords(WordLoop):
    """CNN-RNN (Vinyals et al. 2015): the image only starts the LSTM."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.cell = LSTMCell(blueprint.settings.size, blueprint.settings.size)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        return (), start.chunk(2, dim=1)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        state = self.cell(embedded, state)
        return state[0], state


class CnnRnnDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, PlainWords(blueprint))


class LrcnWords(WordLoop):
    """LRCN (Donahue et al. 2015): the image enters at every step, at the second of two LSTMs."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.image_layer = LrcnSettings.within(blueprint.settings).lrcn_image_layer
        self.from_image = Linear(2 * size, size)
        self.cells = nn.ModuleList(
            LSTMCell(2 * size if layer == self.image_layer else size, size) for layer in (1, 2)
        )

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        image = self.from_image(start)
        return (image,), (torch.zeros_like(image),) * 4

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        below, states = embedded, list[Tensor]()
        for layer, cell in enumerate(self.cells, start=1):
            if layer == self.image_layer:
                below = torch.cat([below, context[0]], dim=1)
            below, memory = cell(below, state[2 * layer - 2 : 2 * layer])
            states += [below, memory]
        return below, tuple(states)


class LrcnDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, LrcnWords(blueprint))


class SentinelWords(WordLoop):
    """AdaAtt (Lu et al. 2017): a sentinel from the cell state joins the regions in one softmax."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.from_image = Linear(2 * size, size)
        self.cell = LSTMCell(size, size)
        self.to_gate = Linear(2 * size, size)
        self.attention = Attention(size, size)
        self.to_sentinel_key = Linear(size, size, bias=False)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        keys = self.attention.to_keys(encoding.regions)
        return (self.from_image(start), encoding.regions, keys), start.chunk(2, dim=1)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        image, regions, keys = context
        step_input = embedded + image
        hidden, memory = self.cell(step_input, state)
        gate = self.to_gate(torch.cat([step_input, state[0]], dim=1)).sigmoid()
        sentinel = gate * memory.tanh()
        keys = torch.cat([keys, self.to_sentinel_key(sentinel)[:, None]], dim=1)
        weights = self.attention.scores(keys, hidden).softmax(dim=1)
        attended = mix(regions, weights[:, :-1]) + weights[:, -1:] * sentinel
        return attended + hidden, (hidden, memory)


class AdaAttDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, SentinelWords(blueprint))


class Att2inWords(WordLoop):
    """Att2in (Rennie et al. 2017): the attended feature enters the cell candidate and no gate."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.attention = Attention(size, size)
        self.from_text = Linear(2 * size, 4 * size)  # Three gates, then the candidate.
        self.from_attended = Linear(size, size, bias=False)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        context = (encoding.regions, self.attention.to_keys(encoding.regions))
        return context, torch.zeros_like(start).chunk(2, dim=1)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        hidden, memory = state
        *gates, candidate = self.from_text(torch.cat([embedded, hidden], dim=1)).chunk(4, dim=1)
        write, forget, output = map(torch.sigmoid, gates)
        candidate = candidate + self.from_attended(self.attention(*context, hidden))
        memory = forget * memory + write * candidate.tanh()
        hidden = output * memory.tanh()
        return hidden, (hidden, memory)


class Att2inDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, Att2inWords(blueprint))


class TaggingEncoder(CnnEncoder):
    """CoAtt (Jing et al. 2018): one backbone predicts tags, which only sentences attend to."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.to_tags = Linear(2 * blueprint.settings.size, blueprint.mesh_terms)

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
        settings = CoAttSettings.within(blueprint.settings)
        self.top_tags = min(settings.coatt_tags, blueprint.mesh_terms)
        self.tag_embedding = nn.Embedding(blueprint.mesh_terms, size)
        self.visual_attention = Attention(size, size)
        self.tag_attention = Attention(size, size)
        self.to_context = Linear(2 * size, size)
        self.cell = LSTMCell(size, size)
        self.from_context = Linear(size, 2 * size, bias=False)
        self.register_load_state_dict_pre_hook(_add_context_weight)  # type: ignore[no-untyped-call]

    def forward(self, encoding: Encoding, steps: int) -> tuple[Tensor, Tensor]:
        """A topic reads the attended context as well as the hidden state."""
        columns = zip(*islice(self._steps(encoding), steps), strict=True)
        hidden, context = (torch.stack(column, dim=1) for column in columns)
        topics = torch.tanh(self.to_topic(hidden) + self.from_context(context))
        return topics, self.to_stop(hidden).squeeze(2)

    def states(self, encoding: Encoding) -> Iterator[Tensor]:
        return (hidden for hidden, _ in self._steps(encoding))

    def _steps(self, encoding: Encoding) -> Iterator[tuple[Tensor, Tensor]]:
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
            yield hidden, context


def _add_context_weight(
    sentences: CoAttendingSentences, weights: dict[str, Tensor], prefix: str, *_: object
) -> None:
    """Up to format 2, a topic read the hidden state alone, which a zero weight reproduces."""
    zeros = torch.zeros_like(sentences.from_context.weight)
    weights.setdefault(f"{prefix}from_context.weight", zeros)


class CoAttDecoder(TopicDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, CoAttendingSentences(blueprint), PlainWords(blueprint))


class MultiViewEncoder(PerViewEncoder):
    """For MvH: each view predicts every concept, and the two views are the regions."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        concepts = len(OBSERVATIONS) + blueprint.mesh_terms
        self.to_concepts = Linear(2 * blueprint.settings.size, concepts)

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
    """MvH-AttL-MC (Yuan et al. 2019): sentences attend to the views, and words to the concepts."""

    def __init__(self, blueprint: Blueprint) -> None:
        sentences = AttentiveSentences(blueprint.settings.size, layers=1)
        super().__init__(blueprint, sentences, WordDecoder(blueprint))


class PlainSentences(SentenceLoop):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.cell = LSTMCell(2 * size, size)

    def states(self, encoding: Encoding) -> Iterator[Tensor]:
        state = None
        while True:
            state = self.cell(encoding.visual, state)
            yield state[0]


class NlgrDecoder(TopicDecoder):
    """NLGR-CCR (Liu et al. 2019): topics come from the visual vector, and words are AdaAtt's."""

    def __init__(self, blueprint: Blueprint) -> None:
        sentences = PlainSentences(blueprint.settings.size)
        super().__init__(blueprint, sentences, SentinelWords(blueprint))
