from math import exp, tanh

import equations
import numpy as np
import pytest
import torch
from builders import scrambled

from cxrgen.models.attention import ConceptAttention

pytestmark = pytest.mark.usefixtures("seeded_torch")


def test_equation_4_on_a_case_worked_by_hand():
    attention = ConceptAttention(concepts=2, size=1)
    weights = {
        "embeddings": [[1.0], [-2.0]],
        "from_probabilities.weight": [[0.5, 1.0]],
        "from_hidden.weight": [[1.0], [3.0]],
        "from_hidden.bias": [0.0, 0.0],
        "to_scores.weight": [[2.0, 0.0], [1.0, 1.0]],
        "to_scores.bias": [0.0, 0.0],
    }
    attention.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    # W_1 l = 0.5, so S W_1 l = (0.5, -1); W_2 h = (0.1, 0.3).
    first, second = exp(2 * tanh(0.6)), exp(tanh(0.6) + tanh(-0.7))
    attended = attention(attention.evidence(torch.tensor([[0.8, 0.1]])), torch.tensor([[0.1]]))
    assert attended.item() == pytest.approx((first - 2 * second) / (first + second), abs=1e-6)


def test_each_study_of_a_batch_is_attended_alone():
    attention = scrambled(ConceptAttention(concepts=5, size=3))
    probabilities, hidden = torch.rand(4, 5), torch.randn(4, 3)
    pairs = zip(equations.array(probabilities), equations.array(hidden), strict=True)
    np.testing.assert_allclose(
        attention(attention.evidence(probabilities), hidden).detach(),
        [equations.attend(attention, *pair) for pair in pairs],
        atol=1e-5,
    )
