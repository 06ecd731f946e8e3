"""Counts worked out by hand. A product of [m, k] and [k, n] is 2mkn operations."""

import builders
import pytest

from cxrgen.models.parts import NetworkParts
from cxrgen.results.hou.complexity import system_costs

SIZE, WORDS, SENTENCES, STEPS, TERMS = 8, 8, 3, 3 * 4, 3
LSTM_WEIGHTS, LSTM_BIASES = 4 * SIZE * 2 * SIZE, 2 * 4 * SIZE
# Channels in, channels out and side of each 3 by 3 convolution: the adapter, then the network.
CONVOLUTIONS = [(2, 3, 32), (3, 16, 32), (16, 32, 16), (32, 48, 8), (48, 64, 4)]
STEM_PARAMETERS = sum(9 * a * b + 2 * b for a, b, _ in CONVOLUTIONS)
STEM_FLOPS = sum(2 * 9 * a * b * side**2 for a, b, side in CONVOLUTIONS)


def costs(parts=None, with_discriminators=False, **overlay):
    counted = system_costs(builders.system(parts, **overlay), with_discriminators)
    return {cost.module: (cost.parameters, cost.flops) for cost in counted}


def attention(concepts):
    """Parameters, the products that are made once, and those of each step."""
    once, each_step = 2 * concepts * SIZE, 2 * concepts * SIZE + concepts**2
    return 3 * concepts * SIZE + concepts**2 + 2 * concepts, once, each_step


def test_hous_model_module_by_module():
    observing, observed_once, observed_each = attention(14)
    naming, named_once, named_each = attention(TERMS)
    reader = WORDS * SIZE + LSTM_WEIGHTS + LSTM_BIASES
    assert costs(with_discriminators=True) == {
        "MLC branch": (STEM_PARAMETERS + 65 * 17, STEM_FLOPS + 2 * 64 * 17),
        "CNN branch": (STEM_PARAMETERS + 64 * 16 + 2 * 16, STEM_FLOPS + 2 * 64 * 16 * 2**2),
        "sentence decoder": (
            observing + LSTM_WEIGHTS + LSTM_BIASES + (SIZE + 1) * (16 + 1),
            2 * (observed_once + SENTENCES * (observed_each + LSTM_WEIGHTS + SIZE * (16 + 1))),
        ),
        "word decoder": (
            naming + reader + 2 * SIZE**2 + SIZE + (SIZE + 1) * WORDS,
            2 * SENTENCES * named_once
            + 2 * STEPS * (named_each + 2 * SIZE**2 + LSTM_WEIGHTS + SIZE * WORDS),
        ),
        "fluency discriminator": (reader + SIZE + 1, 2 * (STEPS * LSTM_WEIGHTS + SIZE)),
        "accuracy discriminator": (
            reader + (SIZE + 1) * 14 + 15 * 14 + 15,
            2 * (STEPS * LSTM_WEIGHTS + SIZE * 14 + 14 * 14 + 14),
        ),
    }


def test_flat_system_has_two_modules_and_one_more_step_to_end_the_report():
    counted = costs(NetworkParts(encoder="cnn", decoder="cnn-rnn"))
    assert list(counted) == ["CNN branch", "word decoder"]
    assert counted["word decoder"] == (
        WORDS * SIZE + LSTM_WEIGHTS + LSTM_BIASES + (SIZE + 1) * WORDS,
        2 * (STEPS + 1) * (LSTM_WEIGHTS + SIZE * WORDS),
    )


def test_templates_add_the_policy_and_spare_no_word():
    plain, hybrid = (
        costs(NetworkParts(encoder="per-view", decoder=decoder))["word decoder"]
        for decoder in ("hrgr-generation", "hrgr-hybrid")
    )
    assert (hybrid[0] - plain[0], hybrid[1] - plain[1]) == (17 * 3, 2 * SENTENCES * 16 * 3)


@pytest.mark.parametrize("branch", ["mlc", "generator"])
def test_frozen_backbone_counts_although_its_features_are_cached(branch):
    module = {"mlc": "MLC branch", "generator": "CNN branch"}[branch]
    overlay = {branch: {"backbone": builders.FROZEN}}
    (parameters, small), (_, large) = (costs(image_size=s, **overlay)[module] for s in (32, 64))
    backbone = getattr(builders.system(**overlay), f"{branch}_backbone")
    assert parameters > sum(weight.numel() for weight in backbone.parameters()) > 0
    assert large / small == pytest.approx(4, abs=0.05)
