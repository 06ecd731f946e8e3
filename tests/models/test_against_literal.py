"""The fast paths against benchmarks/literal.py, on a CPU and on any GPU."""

import copy
from contextlib import nullcontext

import builders
import literal
import pytest
import torch
from forced_lengths import ForcedLengths
from hypothesis import given, settings
from hypothesis import strategies as st
from speed_models import Served

from cxrgen.methods.reinforced.discriminators import build_discriminators
from cxrgen.methods.reinforced.rewards import AdversarialReward
from cxrgen.models import backbones
from cxrgen.models.folded_cell import fixed_weights, unfolded
from cxrgen.models.hou.hierarchical_decoder import HierarchicalDecoder
from cxrgen.models.interfaces import Encoding
from cxrgen.text.vocabulary import EOS, UNKNOWN
from cxrgen.training.loop import make_optimizer, optimizer_step
from cxrgen.training.policy_gradient import PolicyGradientObjective
from cxrgen.training.settings import ReinforcementSchedule
from cxrgen.training.studies import Batch
from cxrgen.training.weights import save_weights

no_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU")
pytestmark = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=no_gpu)])

words = st.integers(UNKNOWN, len(builders.VOCABULARY) - 1)
reports = st.lists(st.lists(words, min_size=1, max_size=12), min_size=1, max_size=4)
batches = st.lists(reports, min_size=1, max_size=5)
few = settings(max_examples=20)
seeds = st.integers(0, 10**6)


def build(seed, studies, device):
    """In double precision, so that rounding breaks no tie."""
    torch.manual_seed(seed)
    blueprint = builders.blueprint(max_sentences=4, max_words=12)
    decoder = builders.scrambled(HierarchicalDecoder(blueprint)).to(device, torch.double)
    parts = vars(builders.encoding(studies)).values()
    return decoder, Encoding(*(part.to(device, torch.double) for part in parts))


def gradients(module):
    return {name: weight.grad for name, weight in module.named_parameters()}


@few
@given(seeds, batches)
def test_loss_and_every_gradient_are_the_literal_ones(device, seed, batch):
    decoder, encoding = build(seed, len(batch), device)
    inputs = [encoding.visual.requires_grad_(), *decoder.parameters()]
    ours = sum(decoder.losses(encoding, batch).values())
    plain = literal.loss(decoder, encoding, batch)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss, inputs) for loss in (ours, plain)))


@pytest.mark.parametrize("mode", [nullcontext, fixed_weights, unfolded])
@few
@given(seeds)
def test_greedy_reports_and_their_probabilities_are_the_literal_ones(device, mode, seed):
    decoder, encoding = build(seed, 4, device)
    with mode():
        ours = decoder.decode(encoding, sample=False)
    plain, log_probability = literal.decode(decoder, encoding, sample=False)
    assert ours.reports == plain
    decisions = ours.decisions
    totals = torch.zeros_like(log_probability).index_add(
        0, decisions.study, decisions.log_probability
    )
    torch.testing.assert_close(totals, log_probability)


def test_folding_is_not_kept_once_the_weights_may_change(device):
    decoder, encoding = build(0, 8, device)
    with fixed_weights():
        before = decoder.decode(encoding, sample=False).reports
    builders.scrambled(decoder)
    with fixed_weights():
        after = decoder.decode(encoding, sample=False).reports
    assert before != after == literal.decode(decoder, encoding, sample=False)[0]


@few
@given(seeds, batches)
def test_benchmark_forces_the_same_lengths_on_both(device, seed, batch):
    decoder, encoding = build(seed, len(batch), device)
    forced = ForcedLengths(decoder)
    forced.references = batch
    with torch.no_grad():
        plain, _ = literal.decode(decoder, encoding, False, batch)
        with forced.applied():
            assert decoder.decode(encoding, sample=False).reports == plain
    assert [list(map(len, report)) for report in plain] == [list(map(len, r)) for r in batch]


def test_arl_step_has_the_gradients_of_algorithm_3(device, tmp_path, monkeypatch):
    # The two draw in different orders, so both are made to draw the second likeliest.
    monkeypatch.setattr(torch.Tensor, "multinomial", lambda weights, _: weights.topk(2)[1][:, 1:])
    monkeypatch.setattr(torch, "rand_like", lambda like: torch.full_like(like, 0.7))
    monkeypatch.setattr(backbones, "_half_precision", lambda *_: nullcontext())
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    torch.manual_seed(0)
    system = builders.system().to(device)
    builders.scrambled(system.generator.decoder).words.to_logits.bias.data[EOS] = 1
    discriminators = builders.scrambled(build_discriminators(system, False), 0.5).train().to(device)
    save_weights(discriminators, tmp_path / "weights")
    plain_system = copy.deepcopy(system)
    real = [[[3, 4], [5]], [[6]], [[7, 3, 5], [6, 5], [4]]]
    films, labels = builders.films(3).to(device), builders.concepts(3).round().to(device)

    schedule = ReinforcementSchedule(learning_rate=0.5)
    setup = builders.reward_setup(tmp_path / "weights", schedule, device, fluency_weight=0.3)
    reward = AdversarialReward(system, setup, [])
    batch = Batch(films, system.read(films)[1], labels, real, [])
    objective = PolicyGradientObjective(system, reward, Served(), Served())
    optimizer_step(make_optimizer(system.generator, schedule), objective.loss(batch)[0], "ARL")

    modules = (plain_system.generator, discriminators)
    optimizers = [torch.optim.SGD(m.parameters(), 0.5, schedule.momentum) for m in modules]
    literal.arl_step(plain_system, discriminators, optimizers, films, real, labels, 0.3)

    for ours, plain in zip((system.generator, reward.discriminators), modules, strict=True):
        assert all(gradient.any() for gradient in gradients(plain).values())
        torch.testing.assert_close(gradients(ours), gradients(plain), rtol=1e-3, atol=1e-5)
        torch.testing.assert_close(ours.state_dict(), plain.state_dict(), rtol=1e-3, atol=1e-5)
