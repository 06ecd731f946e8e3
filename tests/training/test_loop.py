import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.training.loop import Objective, fit, make_optimizer, optimizer_step, shuffled_batches
from cxrgen.training.settings import Schedule

pytestmark = pytest.mark.usefixtures("seeded_torch")


class Scripted(Objective):
    """Its one weight counts the steps taken, and its validation scores are given."""

    name, monitor = "Scripted", "score"

    def __init__(self, scores, higher_is_better=True, train_size=2):
        self.module = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.zeros_(self.module.weight)
        self.scores, self.higher_is_better = iter(scores), higher_is_better
        self.train_size, self.batches, self.modes = train_size, [], set()

    def loss(self, rows):
        self.batches.append(rows)
        self.modes.add(("train", self.module.training, torch.is_grad_enabled()))
        return -self.module.weight.sum(), {"row": sum(rows) / len(rows)}

    def validate(self):
        self.modes.add(("validate", self.module.training, torch.is_grad_enabled()))
        return {"score": next(self.scores)}


def counting(**settings):
    return Schedule(optimizer="sgd", learning_rate=1, momentum=0, **settings)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("scores", "patience", "last", "best"),
    [
        ([0, 1, 3, 2, 2, 9, 9], 2, 4, 2),
        ([0, 1, 0, 2, 0, 0, 9], 2, 5, 3),  # A new best renews the patience.
        ([0, 1, 2, 2, 9, 9, 9], 1, 3, 2),  # A tie is no improvement.
        ([0, 1, 2, 3, 4, 5, 6], 1, 6, 6),  # The limit on epochs.
        ([9, -2, -1, -3, 0, 0, 0], 1, 3, 2),  # The starting point is never kept.
    ],
)
def test_training_stops_early_and_restores_the_best_epoch(sign, scores, patience, last, best):
    objective = Scripted([sign * score for score in scores], higher_is_better=sign > 0)
    history = fit(objective, counting(patience=patience, max_epochs=6))
    assert history["epoch"].max() == last
    assert set(history["epoch"][history["kept"]]) == {best}
    assert objective.module.weight.item() == best


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("scores", "last", "best"),
    [
        ([0, math.nan, -2, -1, -3, -3, 9], 5, 3),
        ([math.nan, math.nan, math.nan, 1, 0, 0, 9], 5, 3),
        ([0, 1, math.nan, math.nan, 9, 9, 9], 3, 1),
        ([math.nan] * 7, 6, 6),
    ],
)
def test_score_that_is_not_a_number_gives_way_to_any_that_is(sign, scores, last, best):
    objective = Scripted([sign * score for score in scores], higher_is_better=sign > 0)
    history = fit(objective, counting(patience=2, max_epochs=6))
    assert (history["epoch"].max(), objective.module.weight.item()) == (last, best)


def test_history_holds_each_epochs_means_over_studies():
    history = fit(Scripted([0.1, 0.2, 0.3], train_size=5), counting(batch_size=3, max_epochs=2))
    epochs = history.pivot(index="epoch", columns="metric", values="value")
    assert list(epochs["val_score"]) == [0.1, 0.2, 0.3]
    assert list(epochs["train_row"][1:]) == pytest.approx([2, 2])
    # Batches of three and two, whose losses are 0 and -1, then -2 and -3.
    assert list(epochs["train_loss"][1:]) == pytest.approx([-2 / 5, -12 / 5])
    assert math.isnan(epochs["train_loss"][0])


def test_validation_runs_without_dropout_or_gradients_and_training_with_them():
    objective = Scripted(range(3))
    fit(objective, counting(max_epochs=2))
    assert objective.modes == {("train", True, True), ("validate", False, False)}
    assert not objective.module.training


def test_each_epoch_has_its_own_order():
    objective = Scripted(range(3), train_size=20)
    fit(objective, counting(max_epochs=2))
    first, second = objective.batches
    assert first != second


def test_each_epoch_shows_a_progress_bar(capsys):
    fit(Scripted(range(2)), counting(max_epochs=1))
    assert "Scripted epoch 1" in capsys.readouterr().err


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_loss_that_is_not_finite_stops_training_before_any_step(value):
    objective = Scripted(range(3))
    objective.loss = lambda rows: (objective.module.weight.sum() + value, {})
    with pytest.raises(CxrgenError, match=rf"Scripted: the loss is {value}.*learning_rate"):
        fit(objective, counting())
    assert objective.module.weight.item() == 0


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_validation_loss_that_is_not_finite_stops_training(value):
    objective = Scripted([])
    objective.validate = lambda: {"score": 1, "loss": value}
    with pytest.raises(CxrgenError, match=f"Scripted: the validation loss is {value}"):
        fit(objective, counting())


@given(size=st.integers(2, 60), batch_size=st.integers(2, 25))
def test_batches_hold_each_study_once_and_none_alone(size, batch_size):
    batches = shuffled_batches(size, batch_size)
    assert sorted(row for rows in batches for row in rows) == list(range(size))
    assert all(2 <= len(rows) <= batch_size + 1 for rows in batches)


@pytest.mark.parametrize(("min_epochs", "last", "best"), [(3, 5, 4), (9, 6, 6)])
def test_no_epoch_before_the_least_is_kept_or_ends_the_training(min_epochs, last, best):
    objective = Scripted([0, 9, 8, 1, 2, 0, 0])
    history = fit(objective, counting(patience=1, min_epochs=min_epochs, max_epochs=6))
    assert history["epoch"].max() == last
    assert objective.module.weight.item() == best


def test_each_batch_is_announced_while_the_one_before_it_trains():
    objective, announced = Scripted(range(2), train_size=6), []
    objective.prefetch = lambda rows: announced.append((len(objective.batches), rows))
    fit(objective, counting(batch_size=2, max_epochs=1))
    assert announced == list(enumerate(objective.batches[1:]))


def test_sgd_takes_in_a_weight_whose_first_gradient_comes_late():
    early, late = weights = torch.nn.ParameterList([torch.zeros(1), torch.zeros(1)])
    optimizer = make_optimizer(weights, Schedule(optimizer="sgd", learning_rate=1, momentum=0.5))
    optimizer_step(optimizer, early.sum(), "Test")
    optimizer_step(optimizer, (early + late).sum(), "Test")
    assert (early.item(), late.item()) == (-2.5, -1)
