import json
from types import SimpleNamespace

import builders
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.grounded.fit import best_thresholds, fit_grounded, strictness_curve
from cxrgen.methods.grounded.model import named
from cxrgen.methods.grounded.settings import GroundedSettings

HEART, FRACTURE, EDEMA = map(OBSERVATIONS.index, ("Cardiomegaly", "Fracture", "Edema"))
STYLES = ("Both lungs appear clear. No effusion is found.", "Nothing suggests a pneumothorax.")


class Drawn:
    """The top of a film shows a large heart, and the bottom who reports. Fractures are unseen."""

    def __init__(self, count, seed):
        draw = torch.Generator().manual_seed(seed)
        large, self.style, broken = torch.rand(3, count, generator=draw) < 0.3
        self.films = torch.randint(60, (count, 2, 32, 32), generator=draw, dtype=torch.uint8)
        self.films[large, :, :8] += 100
        self.films[self.style, :, -8:] += 100
        self.observations = torch.zeros(count, len(OBSERVATIONS))
        self.observations[:, HEART], self.observations[:, FRACTURE] = large, broken

    @property
    def table(self):
        labels = pd.DataFrame(self.observations.bool().numpy(), columns=OBSERVATIONS)
        return labels.assign(findings=[STYLES[own] for own in self.style.tolist()])

    def __len__(self):
        return len(self.films)

    def images(self, rows):
        return [self.films[rows].numpy()]

    def batches(self):
        return [list(range(len(self)))]


def written(model, studies):
    return list(model.generate(builders.studies(studies.films)))


def fit(studies, seed=0, **settings):
    settings = GroundedSettings(backbones=[], frontal_backbones=[], **settings)
    return fit_grounded(settings, 32, studies, seed)


@pytest.fixture(scope="module")
def case():
    train = Drawn(200, seed=0)
    return SimpleNamespace(train=train, new=Drawn(40, seed=1), **fit(train)._asdict())


def test_new_studies_get_the_finding_and_the_wording_that_their_films_show(case):
    reports = [report.report for report in written(case.model, case.new)]
    large = case.new.observations[:, HEART].bool().tolist()
    assert ["heart is enlarged" in report for report in reports] == large
    assert [report.startswith("Nothing") for report in reports] == case.new.style.tolist()


def test_held_out_probabilities_do_not_know_their_own_label(case):
    true = case.train.observations[:, FRACTURE]
    fitted = (
        case.model.kernel([case.train.films]) @ case.model.reference_weights @ (true - true.mean())
    )
    assert roc_auc_score(true, fitted) > 0.8
    assert roc_auc_score(true, case.held_out[:, FRACTURE]) < 0.6


def test_scores_that_are_not_finite_stop_the_fit(case):
    with pytest.raises(CxrgenError, match="not finite"):
        fit(case.train, shared_weight=1e39)
    damaged = Drawn(20, seed=0)
    damaged.films = damaged.films * torch.nan
    with pytest.raises(CxrgenError, match="not finite"):
        fit(damaged)


def test_probabilities_average_to_the_prevalence(case):
    expected = case.train.observations.mean(dim=0).tolist()
    assert case.held_out.mean(dim=0).tolist() == pytest.approx(expected, abs=0.01)


def test_finding_that_never_occurred_has_no_chance_and_is_never_stated(case):
    probabilities = case.model.probabilities(case.model.kernel([case.new.films]))
    assert not probabilities[:, EDEMA].any()
    assert "Edema" not in named(case.model.decide(probabilities, 0).any(dim=0))


@pytest.mark.parametrize("spared", [0, 2])
def test_finding_that_nearly_everyone_has_is_stated(spared):
    train = Drawn(40, seed=0)
    train.observations[spared:, EDEMA] = 1
    reports = written(fit(train).model, Drawn(5, seed=1))
    assert ["There is pulmonary edema." in report.report for report in reports] == [True] * 5


def test_blank_films_give_no_finding():
    blank = Drawn(30, seed=0)
    blank.films.zero_()
    model, held_out = fit(blank, strictness=1)
    assert held_out.isfinite().all()
    assert not model.decide(model.probabilities(model.kernel([blank.films]))).any()


def test_curve_counts_what_the_reports_state_and_falls_with_strictness(case):
    curve = strictness_curve(case.model, case.new)
    reports = written(case.model, case.new)
    own = sum(not retrieved for report in reports for _, retrieved in report.sentences)
    assert list(curve.query("chosen")["stated"]) == [own]
    assert set(curve["true"]) == {case.new.observations.sum().item()}
    assert curve["stated"].is_monotonic_decreasing
    assert curve["stated"].iloc[0] > own > curve["stated"].iloc[-1]


def test_seed_matters_only_past_max_studies(case):
    assert torch.equal(fit(case.train, seed=1).held_out, case.held_out)
    first, second = (fit(case.train, seed, max_studies=20).model.memory for seed in (0, 1))
    assert len(first) == 20
    assert not torch.equal(first, second)


@pytest.mark.parametrize("damage", [{"image_size": 0}, {"parts": [-1]}])
def test_folder_with_an_impossible_size_is_refused(case, tmp_path, damage):
    save_model(case.model, "grounded", tmp_path / "model")
    file = tmp_path / "model/model.json"
    description = json.loads(file.read_text())
    description["grounded"] |= damage
    file.write_text(json.dumps(description))
    with pytest.raises(CxrgenError, match="not a whole model folder"):
        load_model(tmp_path / "model")


@given(st.lists(st.floats(0.001, 1), min_size=1, max_size=12))
def test_no_threshold_expects_a_higher_f1_than_the_best(values):
    probabilities = torch.tensor(values, dtype=torch.float64)

    def expected_f1(stated):
        return 2 * probabilities[stated].sum() / (stated.sum() + probabilities.sum())

    best = max(expected_f1(probabilities >= value) for value in values)
    assert expected_f1(probabilities > best_thresholds(probabilities[:, None])) == pytest.approx(
        best
    )
