import copy
from statistics import fmean

import builders
import equations
import pytest
import torch
from stages import Stages, changed, snapshot

from cxrgen.methods.reinforced.discriminators import build_discriminators
from cxrgen.methods.reinforced.rewards import AdversarialReward
from cxrgen.models.backbones import TrainedStem
from cxrgen.training.loop import fit
from cxrgen.training.policy_gradient import PolicyGradientObjective, Reward, policy_gradient_loss
from cxrgen.training.settings import ReinforcementSchedule
from cxrgen.training.weights import save_weights

pytestmark = pytest.mark.usefixtures("seeded_torch")

TUBE = builders.VOCABULARY.tokens.index("tube")
REAL, SAMPLED, GREEDY = [[[3, 4]], [[5], [6]]], [[[7, 7]], [[3]]], [[[4]], [[5, 6, 7]]]


class KnownReward(Reward):
    def __init__(self, score):
        self.score, self.seen = score, []

    def advantages(self, batch, sampled, greedy):
        self.seen.append((batch, sampled.reports, greedy))
        pairs = zip(sampled.reports, greedy, strict=True)
        gains = torch.tensor([self.score(drawn) - self.score(best) for drawn, best in pairs])
        return gains[sampled.decisions.study], {}


def share_of_tubes(report):
    return fmean(word == TUBE for sentence in report for word in sentence)


def has_two_sentences(report):
    return float(len(report) == 2)


def objective_for(folder, reward, **overlay):
    stages = Stages(folder, builders.tiny_settings(**overlay), train=32)
    stages.train_mlc()
    stages.train_generator()
    train, val = stages.studies("train"), stages.studies("val")
    return PolicyGradientObjective(stages.system, reward, train, val)


@pytest.mark.parametrize("score", [share_of_tubes, has_two_sentences])
def test_policy_gradient_raises_a_known_reward_on_words_and_on_stops(tmp_path, score):
    reward = KnownReward(score)
    objective = objective_for(tmp_path, reward)
    schedule = {"optimizer": "adam", "learning_rate": 0.02, "batch_size": 32}
    fit(objective, ReinforcementSchedule(**schedule, max_epochs=60, patience=60))
    means = [fmean(map(score, sampled)) for _, sampled, _ in reward.seen]
    assert means[0] < 0.45
    assert fmean(means[-5:]) > 0.8


def test_baseline_is_the_greedy_report_of_the_deployed_policy(tmp_path):
    reward = KnownReward(share_of_tubes)
    generator = {"word_dropout": 0.9, "backbone": builders.FROZEN}
    objective = objective_for(tmp_path, reward, generator=generator)
    objective.generator.train()
    objective.start_epoch()
    objective.loss([0, 1, 2, 3])
    ((batch, sampled, greedy),) = reward.seen
    deployed = objective.generator.eval().write(batch.images, batch.concepts)
    assert [builders.VOCABULARY.decode(report) for report in greedy] == [r.text for r in deployed]
    assert sampled != greedy


def test_backbone_that_learns_is_normalised_by_its_batch_and_nothing_drops_out(tmp_path):
    objective = objective_for(tmp_path, KnownReward(share_of_tubes))
    plugged = objective.generator.encoder.plugged = torch.nn.BatchNorm1d(4)
    objective.start_epoch()
    assert plugged.training
    generator, batch = objective.generator, objective.train.batch([0, 1, 2, 3])
    stem = next(layer for layer in generator.modules() if isinstance(layer, TrainedStem))
    before = stem.maps(batch.images)
    with torch.no_grad():
        stem.adapter[0].weight *= 3  # Fixed statistics would pass this drift on to every layer.
    assert torch.allclose(stem.maps(batch.images), before, atol=0.05)
    dropouts = [layer for layer in generator.modules() if isinstance(layer, torch.nn.Dropout)]
    assert dropouts
    assert not any(layer.training for layer in dropouts)


@pytest.mark.parametrize("kind", [torch.nn.LSTM, torch.nn.GRU])
def test_recurrent_layer_is_in_the_mode_that_cudnn_needs_yet_drops_nothing(tmp_path, kind):
    generator = {"backbone": builders.FROZEN}
    objective = objective_for(tmp_path, KnownReward(share_of_tubes), generator=generator)
    layer = objective.generator.decoder.plugged = kind(4, 4, num_layers=2, dropout=0.9)
    words = torch.randn(3, 2, 4)
    deployed, _ = layer.eval()(words)
    objective.start_epoch()
    assert [module for module in objective.generator.modules() if module.training] == [layer]
    assert layer(words)[0].equal(deployed)


def test_gradient_is_equation_17_averaged_over_studies():
    logits = torch.tensor([0.5, 0.3, 0.2]).log().requires_grad_()
    rollout = builders.rollout(SAMPLED, logits.log_softmax(0)[[0, 2, 1]], study=[0, 0, 1])
    advantages = torch.tensor([0.4, 0.4, -0.1], requires_grad=True)
    policy_gradient_loss(rollout, advantages).backward()
    # The gradient of log p(a) is onehot(a) - p.
    first, second = (1 - 2 * 0.5, -2 * 0.3, 1 - 2 * 0.2), (-0.5, 1 - 0.3, -0.2)
    expected = [-(0.4 * a - 0.1 * b) / 2 for a, b in zip(first, second, strict=True)]
    assert logits.grad.tolist() == pytest.approx(expected, abs=1e-6)
    assert advantages.grad is None


def adversarial_reward(folder, **entry):
    system, path = builders.system(), folder / "discriminators.safetensors"
    pretrained = builders.scrambled(build_discriminators(system, False), 0.4)
    save_weights(pretrained, path)
    setup = builders.reward_setup(path, ReinforcementSchedule(learning_rate=0.05), **entry)
    return AdversarialReward(system, setup, corpus=[]), pretrained


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_advantage_is_sampled_less_greedy_reward_by_the_updated_discriminators(tmp_path, weight):
    reward, pretrained = adversarial_reward(tmp_path, fluency_weight=weight)
    batch = builders.batch(REAL)
    sampled = builders.rollout(SAMPLED, torch.zeros(5), study=[0, 1, 0, 1, 0])
    advantages, _ = reward.advantages(batch, sampled, GREEDY)

    def expected(net):
        first, second = (
            equations.reward(net, drawn, labels, weight)
            - equations.reward(net, greedy, labels, weight)
            for drawn, greedy, labels in zip(SAMPLED, GREEDY, batch.observations, strict=True)
        )
        return pytest.approx([first, second, first, second, first], abs=1e-5)

    assert advantages.tolist() == expected(reward.discriminators)
    assert advantages.tolist() != expected(pretrained)


def test_sample_that_equals_the_greedy_report_has_no_advantage(tmp_path):
    reward, _ = adversarial_reward(tmp_path)
    sampled = builders.rollout(GREEDY, torch.zeros(2), study=[0, 1])
    advantages, _ = reward.advantages(builders.batch(REAL), sampled, GREEDY)
    assert advantages.tolist() == pytest.approx([0, 0], abs=1e-6)


def test_both_discriminators_step_from_their_pretraining_on_real_against_sampled(tmp_path):
    reward, pretrained = adversarial_reward(tmp_path)
    batch, expected = builders.batch(REAL), copy.deepcopy(pretrained)
    reward.advantages(batch, builders.rollout(SAMPLED, torch.zeros(2), study=[0, 1]), GREEDY)
    sum(expected.losses(REAL, SAMPLED, batch.observations).values()).backward()
    stepped = {name: weight - 0.05 * weight.grad for name, weight in expected.named_parameters()}
    torch.testing.assert_close(reward.discriminators.state_dict(), stepped)
    assert changed(snapshot(pretrained), reward.discriminators) == set(stepped)
