import pytest
import torch
from sklearn.linear_model import Ridge
from torch.nn import functional

from cxrgen.methods.probes.probes import StreamedRidge, regress


def problem(studies, features):
    draw = torch.Generator().manual_seed(0)
    directions = functional.normalize(torch.randn(studies, features, generator=draw), dim=1)
    targets = torch.randn(studies, 2, generator=draw)
    return directions, targets - targets.mean(dim=0)


def fitted(directions, targets):
    return Ridge(0.5, fit_intercept=False).fit(directions, targets)


@pytest.mark.parametrize(("studies", "features", "basis"), [(20, 50, 20), (200, 6, 10)])
def test_basis_that_spans_the_studies_gives_the_ridge_of_them_all(studies, features, basis):
    directions, targets = problem(studies, features)
    blocks = directions.split(64) if basis < studies else None
    weights, held_out = StreamedRidge(directions[:basis], blocks).solve(targets, 0.5)
    assert weights.numpy() == pytest.approx(fitted(directions, targets).coef_.T, abs=2e-3)
    without_last = fitted(directions[:-1], targets[:-1]).predict(directions[-1:])
    assert held_out[-1:].numpy() == pytest.approx(without_last, abs=2e-3)


@pytest.mark.parametrize("is_streamed", [True, False])
def test_unknown_targets_take_no_part_in_a_fit(is_streamed):
    directions, targets = problem(30, 50)
    targets[20:, 0] = torch.nan
    if is_streamed:
        weights, held_out = StreamedRidge(directions).solve(targets, 0.5)
    else:
        coefficients, _, held_out = regress(directions @ directions.T, targets, 0.5)
        weights = directions.T @ coefficients
    known = fitted(directions[:20], targets[:20, 0] - targets[:20, 0].mean())
    assert weights[:, 0].numpy() == pytest.approx(known.coef_, abs=2e-3)
    assert held_out[20:, 0].numpy() == pytest.approx(known.predict(directions[20:]), abs=2e-3)
    assert weights[:, 1].numpy() == pytest.approx(fitted(directions, targets[:, 1]).coef_, abs=2e-3)
