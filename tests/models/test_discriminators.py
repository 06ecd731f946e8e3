from math import log
from statistics import fmean

import builders
import equations
import pytest
import torch

from cxrgen.models.hou.discriminators import Discriminators

pytestmark = pytest.mark.usefixtures("seeded_torch")

REAL = [[[3, 4], [5, 6, 7]], [[4]], [[7, 3], [6], [5, 5, 4]]]
GENERATED = [[[5]], [[3, 3, 3], [4]], [[6, 7]]]


def build(mismatched_negatives=False):
    return builders.scrambled(Discriminators(8, 4, mismatched_negatives), 0.6)


def test_fluency_is_equation_8_whatever_the_lengths_in_the_batch():
    net = build()
    expected = [equations.fluency(net, report) for report in REAL]
    assert net.fluency(REAL).sigmoid().tolist() == pytest.approx(expected, abs=1e-5)


def test_accuracy_is_equation_9():
    net, labels = build(), builders.observations(3)
    expected = [equations.accuracy(net, *pair) for pair in zip(REAL, labels, strict=True)]
    assert net.accuracy(REAL, labels).sigmoid().tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_reward_is_equation_10(weight):
    net, labels = build(), builders.observations(3)
    expected = [equations.reward(net, *pair, weight) for pair in zip(REAL, labels, strict=True)]
    assert net.reward(REAL, labels, weight).tolist() == pytest.approx(expected, abs=1e-5)


def test_losses_are_equations_11_and_12():
    net, labels = build(), builders.observations(3)
    studies = list(zip(REAL, GENERATED, labels, strict=True))
    fluency = fmean(
        -log(equations.fluency(net, real)) - log(1 - equations.fluency(net, generated))
        for real, generated, _ in studies
    )
    accuracy = fmean(
        -log(equations.accuracy(net, real, true))
        - log(1 - equations.accuracy(net, generated, true))
        for real, generated, true in studies
    )
    losses = {name: loss.item() for name, loss in net.losses(REAL, GENERATED, labels).items()}
    assert losses == pytest.approx({"fluency": fluency, "accuracy": accuracy}, rel=1e-5)


def test_mismatched_negatives_add_real_reports_with_labels_that_really_differ():
    plain, strict = build(), build(mismatched_negatives=True)
    strict.load_state_dict(plain.state_dict())
    first, second = torch.eye(14)[:2]
    labels = torch.stack([first, first, second])
    before, after = (net.losses(REAL, GENERATED, labels) for net in (plain, strict))
    # Each study borrows from the one before it, which gives the second study its own labels.
    wrong = [(REAL[0], second), (REAL[2], first)]
    extra = sum(-log(1 - equations.accuracy(plain, *pair)) for pair in wrong) / 3
    assert (after["accuracy"] - before["accuracy"]).item() == pytest.approx(extra, abs=1e-5)
    assert after["fluency"] == before["fluency"]


def test_unknown_words_do_not_give_a_real_report_away():
    with_unknown, without = build().fluency([[[3, equations.UNKNOWN, 4]], [[3, 4]]]).tolist()
    assert with_unknown == pytest.approx(without)
