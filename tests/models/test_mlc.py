from math import log

import builders
import pytest
import torch

from cxrgen.models.hou.mlc import Mlc, weighted_bce
from cxrgen.models.settings import MlcModel

pytestmark = pytest.mark.usefixtures("seeded_torch")

LABELS = torch.tensor([[1.0, 1], [0, 1], [0, 1], [0, 0], [0, 1]])


def fitted(labels, **settings):
    mlc = Mlc(MlcModel(backbone=builders.SMALL, **settings), 1)
    mlc.shares = labels.mean(dim=0)
    return mlc


@pytest.mark.parametrize("class_weights", ["balanced", "as-printed"])
def test_output_of_least_loss_stands_for_the_share_of_positives(class_weights):
    labels = torch.cat([LABELS, torch.zeros(5, 1), torch.ones(5, 1)], dim=1)
    mlc, logits = fitted(labels, class_weights=class_weights), torch.zeros(4, requires_grad=True)
    optimizer = torch.optim.SGD([logits], lr=5)
    for _ in range(300):
        optimizer.zero_grad()
        weighted_bce(logits.expand(5, 4), labels, mlc.positive_weights).backward()
        optimizer.step()
    probabilities = mlc.without_weights(logits.sigmoid()[None])[0]
    assert probabilities.tolist() == pytest.approx([1 / 5, 4 / 5, 0, 1], abs=1e-3)


def test_equation_2_as_printed_weights_positives_by_their_share():
    weights = fitted(LABELS, class_weights="as-printed").positive_weights
    assert weights.tolist() == pytest.approx([1 / 5, 4 / 5])


def test_by_default_positives_are_weighted_by_the_share_of_negatives():
    assert fitted(LABELS).positive_weights.tolist() == pytest.approx([4 / 5, 1 / 5])


def test_equations_1_and_3_sum_over_concepts_and_average_over_studies():
    probabilities = torch.tensor([[0.9, 0.2, 0.5], [0.4, 0.7, 0.1]])
    labels = torch.tensor([[1.0, 0, 1], [0, 1, 0]])
    first = -(0.8 * log(0.9) + 0.7 * log(0.8) + 0.6 * log(0.5))
    second = -(0.2 * log(0.6) + 0.3 * log(0.7) + 0.4 * log(0.9))
    loss = weighted_bce(probabilities.logit(), labels, torch.tensor([0.8, 0.3, 0.6]))
    assert loss.item() == pytest.approx((first + second) / 2)


def test_balanced_weights_pull_a_blind_classifier_to_neither_class():
    logits = torch.zeros(2, requires_grad=True)
    weighted_bce(logits.expand(5, 2), LABELS, fitted(LABELS).positive_weights).backward()
    assert logits.grad.tolist() == pytest.approx([0, 0], abs=1e-7)


def test_concepts_are_the_observations_then_the_mesh_terms():
    mlc = Mlc(MlcModel(backbone=builders.SMALL), mesh_terms=3)
    torch.nn.init.constant_(mlc.observation_head.bias, 100)
    torch.nn.init.constant_(mlc.mesh_head.bias, -100)
    assert (mlc(builders.films(2)) > 0).tolist() == [[True] * 14 + [False] * 3] * 2
