"""Warm-up, decay, clipping, the backbone's own rate, and augmentation."""

from types import SimpleNamespace

import builders
import pytest
import torch
from stages import Stages
from torch.optim.optimizer import register_optimizer_step_post_hook

from cxrgen.models.parts import NetworkParts
from cxrgen.training.augmentation import augment
from cxrgen.training.settings import Augmentation, GeneratorSchedule


def train(stages, decoder="transformer"):
    """What the optimiser held at each step."""
    steps = []

    def record(optimizer, *_):
        groups = optimizer.param_groups
        gradients = [weight.grad.flatten() for group in groups for weight in group["params"]]
        rates, gradient = [group["lr"] for group in groups], torch.cat(gradients)
        steps.append(SimpleNamespace(groups=groups, rates=rates, gradient=gradient))

    with register_optimizer_step_post_hook(record):
        stages.train_generator(NetworkParts(encoder="transformer", decoder=decoder))
    return steps


def tiny(folder, **training):
    generator = {"training": {"batch_size": 3} | training}
    return Stages(folder, builders.tiny_settings(generator=generator))


def test_rates_warm_up_then_decay_and_the_backbone_has_its_own(tmp_path):
    rates = {"learning_rate": 0.01, "backbone_learning_rate": 0.001}
    stages = tiny(tmp_path, **rates, warmup_epochs=1, decay="cosine", max_epochs=2)
    steps = train(stages)
    for step, factor in zip(steps, [0.25, 0.75, 0.85355, 0.14645], strict=True):
        assert step.rates == pytest.approx([0.01 * factor, 0.001 * factor], rel=1e-4)
    backbone = stages.system.generator.encoder.trained_backbone()
    assert set(steps[0].groups[1]["params"]) == set(backbone.parameters())


def test_step_decay_divides_by_ten_and_the_default_is_constant():
    stepped = GeneratorSchedule(decay="step", step_epochs=50)
    assert list(map(stepped.rate_factor, (49.9, 50.1, 100.1))) == pytest.approx([1, 0.1, 0.01])
    assert GeneratorSchedule().rate_factor(0.01) == GeneratorSchedule().rate_factor(199) == 1


@pytest.mark.parametrize(("setting", "order"), [("clip_norm", 2), ("clip_value", torch.inf)])
def test_gradients_are_clipped(tmp_path, setting, order):
    for step in train(tiny(tmp_path, **{setting: 0.01})):
        assert step.gradient.norm(order) == pytest.approx(0.01, rel=1e-3)


def test_training_reads_augmented_films(tmp_path):
    plain, cropped = (train(tiny(tmp_path, augmentation={"crop": share})) for share in (1, 0.5))
    assert not torch.allclose(plain[0].gradient, cropped[0].gradient)


@pytest.mark.usefixtures("seeded_torch")
def test_augmentation_moves_each_film_in_its_own_way_and_never_changes_its_sides():
    films = torch.zeros(100, 2, 32, 32, dtype=torch.uint8)
    films[..., :16] = 200
    assert augment(films, Augmentation()) is films
    moved = augment(films, Augmentation(crop=0.8, rotation=10))
    assert (moved[..., :6] == 200).all()
    assert (moved[..., -6:] == 0).all()
    assert len(moved.flatten(0, 1).unique(dim=0)) > 150


@pytest.mark.slow
def test_one_step_at_the_size_of_r2gens_own_settings(tmp_path):
    """With its ResNet-101, on small films, and writing two words when it validates."""
    cheap = {"max_sentences": 1, "max_words": 2, "training": {"max_epochs": 1}}
    small = {"image_size": 64, "mlc": {"backbone": builders.SMALL}, "generator": cheap}
    stages = Stages(tmp_path, builders.cohort_settings("r2gen-full", "r2gen-full", **small), 2, 2)
    (step,) = train(stages, "r2gen")
    stages.start.generator_backbone.unlink()
    assert step.rates == [1e-4, 5e-5]
    assert all(group["amsgrad"] and group["weight_decay"] == 5e-5 for group in step.groups)
    assert step.gradient.abs().max() == pytest.approx(0.1)
    # The well-known size of ResNet-101, less its classifier.
    assert sum(weight.numel() for weight in step.groups[1]["params"]) == 44_549_160 - 2_049_000
    words = stages.system.generator.decoder.words
    assert (len(words.layers), words.memory.first(1).shape) == (3, (1, 3, 512))
    assert words.memory.gates_from_memory.weight.grad.any()
