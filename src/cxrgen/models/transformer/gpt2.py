"""A pretrained GPT-2 that attends to the film, after CvT2DistilGPT2 (Nicolson et al. 2023).

Its weights are copied into the shared layers. It reads and writes the pieces of its own tokeniser,
of which only those that the training reports hold can be written.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from cxrgen.errors import CxrgenError
from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint
from cxrgen.models.part_settings import Gpt2Settings
from cxrgen.models.settings import Gpt2Shape
from cxrgen.models.transformer.layers import DecoderLayer, MultiHeadAttention, Norm, feed_forward
from cxrgen.models.transformer.words import LayeredWords


class Gpt2Words(LayeredWords):
    def __init__(self, blueprint: Blueprint) -> None:
        settings, shape = blueprint.settings, blueprint.language_model
        assert shape, "the table of parts asks for it"
        declared = Gpt2Settings.within(settings)
        frozen, dropout = declared.language_model.frozen_layers, declared.transformer.dropout
        if frozen >= shape.layers:
            raise CxrgenError(
                f"{declared.language_model.name} has {shape.layers} layers, of which one must "
                "attend to the film. Lower language_model.frozen_layers."
            )
        layers = (
            _layer(shape, None, 0).requires_grad_(False)
            if number < frozen
            else _layer(shape, settings.size, dropout)
            for number in range(shape.layers)
        )
        resized = settings.model_copy(update={"size": shape.size})
        super().__init__(replace(blueprint, settings=resized), layers)
        self.norm.eps = shape.epsilon
        self.positions = nn.Embedding(shape.positions, shape.size)
        self.input_dropout = nn.Dropout(0 if frozen else dropout)
        # Nothing below a frozen layer learns either, so no gradient has to pass through it.
        for table in (self.embedding, self.positions):
            table.requires_grad_(not frozen)

    def place(self, embedded: Tensor, positions: Tensor) -> Tensor:
        last = self.positions.num_embeddings - 1
        placed: Tensor = self.input_dropout(embedded + self.positions(positions.clamp(max=last)))
        return placed

    @torch.no_grad()
    def start_from(self, weights: Mapping[str, Tensor], piece_ids: Sequence[int]) -> None:
        """`weights` are those of transformers' GPT2Model, and `piece_ids` its id of each token."""

        def copy(layer: nn.Module, name: str, columns: slice = slice(None)) -> None:
            weight = weights[f"{name}.weight"][..., columns]  # GPT-2 stores matrices transposed.
            layer.load_state_dict({"weight": weight.t(), "bias": weights[f"{name}.bias"][columns]})

        self.embedding.weight[:] = self.to_logits.weight[:] = weights["wte.weight"][list(piece_ids)]
        self.to_logits.bias.zero_()
        self.positions.weight[:] = weights["wpe.weight"]
        copy(self.norm, "ln_f")
        size = self.embedding.embedding_dim
        for number, layer in enumerate(self.layers):
            for ours, theirs, *columns in (
                ("token_norm", "ln_1"),
                ("to_tokens.to_queries", "attn.c_attn", slice(size)),
                ("to_tokens.to_keys_values", "attn.c_attn", slice(size, None)),
                ("to_tokens.to_output", "attn.c_proj"),
                ("mlp_norm", "ln_2"),
                ("mlp.0", "mlp.c_fc"),
                ("mlp.3", "mlp.c_proj"),
            ):
                copy(layer.get_submodule(ours), f"h.{number}.{theirs}", *columns)


def _layer(shape: Gpt2Shape, film_size: int | None, dropout: float) -> DecoderLayer:
    to_film = None
    if film_size:
        to_film = MultiHeadAttention(shape.size, shape.heads, dropout, film_size)
        for weight in to_film.to_output.parameters():  # It starts as the language model alone.
            nn.init.zeros_(weight)
    return DecoderLayer(
        [Norm(shape.size, shape.epsilon) for _ in range(3)],
        MultiHeadAttention(shape.size, shape.heads, dropout),
        to_film,
        feed_forward(shape.size, shape.feed_forward, nn.GELU("tanh"), dropout=0),
        dropout,
    )


class Gpt2Decoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, Gpt2Words(blueprint))
