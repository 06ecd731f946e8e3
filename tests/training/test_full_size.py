"""One real step of each stage at the size of presets/paper.yaml, from random weights."""

import shutil

import builders
import pytest
from stages import Stages, changed, snapshot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("full-size")]


@pytest.fixture
def paper(tmp_path):
    once = {"max_epochs": 1}
    branch = {"training": once}
    settings = builders.cohort_settings(
        "hou-iu", "paper", mlc=branch, generator=branch, discriminators=once, reinforcement=once
    )
    yield Stages(tmp_path, settings, train=2, held_out=2)
    shutil.rmtree(tmp_path)  # Over a gigabyte of weights.


def unmoved(module, step):
    """The names of the weights that a step left alone. It must have been given exactly these."""
    assert step.weights == {id(weight) for weight in module.parameters()}
    return [name for name, weight in module.named_parameters() if id(weight) not in step.moved]


def size(module):
    return sum(weight.numel() for weight in module.parameters())


def test_each_stage_moves_its_own_weights_and_no_others(paper, steps):
    paper.train_mlc()
    # The well-known sizes of VGG-16 and ResNet-152, less their 1,000-way classifiers.
    assert size(paper.mlc.stem.network) == 138_357_544 - 4_097_000
    assert unmoved(paper.mlc, steps.pop()) == []
    paper.mlc.zero_grad()

    paper.train_generator()
    generator = paper.system.generator
    assert size(generator.encoder.trained_backbone()) == 60_192_808 - 2_049_000
    assert generator.decoder.sentences.to_topic.weight.shape == (1024, 512)
    assert unmoved(generator, steps.pop()) == []

    pretrained = snapshot(generator)
    paper.train_discriminators()
    assert unmoved(paper.discriminators, steps.pop()) == []
    assert not changed(pretrained, generator)

    paper.train_arl()
    discriminator_step, generator_step = steps
    assert discriminator_step.moved
    assert discriminator_step.weights.isdisjoint(generator_step.weights)
    moved = changed(pretrained, generator)
    weights = dict(generator.named_parameters()).keys()
    assert moved & weights == weights - unmoved(generator, generator_step)
    # A backbone that learns keeps its batch-norm statistics up to date.
    statistics = {name.rpartition(".")[2] for name in moved - weights}
    assert statistics == {"running_mean", "running_var", "num_batches_tracked"}
    for part in ("encoder.stem.network", "encoder.adapter", "decoder.sentences", "decoder.words"):
        assert any(name.startswith(part) for name in moved), part
    assert not changed(paper.mlc.state_dict(), paper.system.mlc)
