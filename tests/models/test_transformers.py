"""The mechanisms of the transformer and of R2Gen."""

import builders
import pytest
import torch
from torch import nn

from cxrgen.models.transformer.encoders import TransformerEncoder
from cxrgen.models.transformer.r2gen import MemoryNorm, MemoryWords, RelationalMemory
from cxrgen.models.transformer.words import TransformerWords, sinusoids
from cxrgen.text.vocabulary import BOS

pytestmark = pytest.mark.usefixtures("seeded_torch")
SHAPE = {"layers": 2, "encoder_layers": 1, "heads": 2, "feed_forward": 6}


def words_of(kind, **shape):
    return builders.scrambled(kind(builders.blueprint(transformer=SHAPE | shape)), 0.5)


def forced(words, encoding, tokens):
    """The outputs for one row's tokens, all at once."""
    return words.teacher_forced(tokens, [1] * len(tokens), *words.begin(encoding.visual, encoding))


@torch.no_grad()
def test_transformer_is_pytorchs_own_with_the_same_weights():
    words, encoding = words_of(TransformerWords), builders.encoding(1)
    tokens = torch.tensor([BOS, 3, 5, 4])
    hidden = (2 * words.embedding(tokens) + sinusoids(torch.arange(4), 4))[None]
    for ours in words.layers:
        theirs = nn.TransformerDecoderLayer(4, 2, 6, batch_first=True, norm_first=True).eval()
        for attention, other in (
            (ours.to_tokens, theirs.self_attn),
            (ours.to_film, theirs.multihead_attn),
        ):
            other.in_proj_weight[:] = torch.cat(
                [attention.to_queries.weight, attention.to_keys_values.weight]
            )
            other.in_proj_bias[:] = torch.cat(
                [attention.to_queries.bias, attention.to_keys_values.bias]
            )
            other.out_proj = attention.to_output
        theirs.norm1, theirs.norm2, theirs.norm3 = ours.token_norm, ours.film_norm, ours.mlp_norm
        theirs.linear1, theirs.linear2 = ours.mlp[0], ours.mlp[3]
        hidden = theirs(hidden, encoding.regions, nn.Transformer.generate_square_subsequent_mask(4))
    torch.testing.assert_close(forced(words, encoding, tokens), words.norm(hidden[0]))


def test_sinusoids_of_the_second_position():
    angles = torch.tensor([1, 1, 0.01, 0.01])
    wanted = torch.where(torch.arange(4) % 2 == 0, angles.sin(), angles.cos())
    torch.testing.assert_close(sinusoids(torch.tensor([1]), 4)[0], wanted)


@pytest.mark.parametrize("heads", [2, 3])
@pytest.mark.parametrize("kind", [TransformerWords, MemoryWords])
@torch.no_grad()
def test_cached_steps_read_one_token_each_and_equal_the_whole_prefix(kind, heads):
    words, encoding = words_of(kind, heads=heads), builders.encoding(1)
    tokens, outputs, read = torch.tensor([BOS, 3, 5, 4, 7]), [], []
    context, state = words.begin(encoding.visual, encoding)
    with words.layers[1].register_forward_hook(lambda _, given, __: read.append(len(given[0]))):
        for token in tokens.split(1):
            output, state = words.step(words.embed(token), context, state)
            outputs.append(output)
    assert read == [1] * 5
    torch.testing.assert_close(torch.cat(outputs), forced(words, encoding, tokens))


@pytest.mark.parametrize("kind", [TransformerWords, MemoryWords])
@torch.no_grad()
def test_loss_of_unequal_reports_is_the_sum_of_each_alone(kind):
    words, encoding = words_of(kind), builders.encoding(3)
    targets = [[3, 1], [4, 5, 6, 7, 1], [5, 3, 1]]
    rows = [encoding.take(torch.tensor([row])) for row in range(3)]
    alone = sum(words.loss(row.visual, row, [t]) for row, t in zip(rows, targets, strict=True))
    torch.testing.assert_close(words.loss(encoding.visual, encoding, targets), alone)


@torch.no_grad()
def test_memory_follows_the_equations_of_chen_et_al():
    module = builders.scrambled(RelationalMemory(4, slots=3, heads=1), 0.5)
    attention, words, memory = module.attention, torch.randn(3, 4), torch.eye(3, 4)
    for word, found in zip(words, module(words, [1, 1, 1], module.first(1)), strict=True):
        keys, values = attention.to_keys_values(torch.cat([memory, word[None]])).chunk(2, dim=1)
        weights = (attention.to_queries(memory) @ keys.T / 2).softmax(dim=1)
        z = memory + attention.to_output(weights @ values)
        z = z + module.mlp(z)
        gates = (module.gates_from_word(word) + module.gates_from_memory(memory.tanh())).sigmoid()
        memory = gates[:, :4] * z.tanh() + gates[:, 4:] * memory
        torch.testing.assert_close(found, memory)


@torch.no_grad()
def test_memory_shifts_the_gain_and_the_bias_of_a_norm():
    norm, hidden, memory = builders.scrambled(MemoryNorm(4, 3)), torch.randn(4), torch.randn(12)
    standard = (hidden - hidden.mean()) / hidden.std(correction=0)
    wanted = (norm.weight + norm.to_gain(memory)) * standard + norm.bias + norm.to_bias(memory)
    torch.testing.assert_close(norm.steered(hidden, memory), wanted, atol=1e-3, rtol=1e-3)


def test_memory_steers_all_three_norms_of_every_layer_and_learns_from_the_loss():
    words, encoding = words_of(MemoryWords), builders.encoding(2)
    words.loss(encoding.visual, encoding, [[3, 4, 1], [5, 1]]).backward()
    norms = [module for module in words.modules() if isinstance(module, MemoryNorm)]
    assert len(norms) == 6
    assert all(
        norm.to_gain[2].bias.grad.any() and norm.to_bias[2].bias.grad.any() for norm in norms
    )
    assert words.memory.gates_from_memory.weight.grad.any()


@pytest.mark.parametrize("frozen", [True, False])
@torch.no_grad()
def test_encoder_gives_each_cell_of_each_view_and_lets_the_views_attend_to_each_other(frozen):
    backbone = {**builders.FROZEN, "grid": 2} if frozen else builders.SMALL
    encoder = TransformerEncoder(builders.blueprint(backbone=backbone, transformer=SHAPE)).eval()
    images = torch.randn(2, 2, encoder.project.in_features, 2, 2) if frozen else builders.films(2)
    images[1, 0] = images[0, 0]
    seen = []
    with encoder.project.register_forward_hook(lambda *call: seen.append(call[2])):
        regions = encoder(images, torch.empty(2, 0)).regions
    assert regions.shape == (2, 8, 4)
    torch.testing.assert_close(seen[0][0, :4], seen[0][1, :4])
    assert not torch.equal(regions[0, :4], regions[1, :4])
