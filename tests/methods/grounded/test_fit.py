import json
from types import SimpleNamespace

import builders
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.grounded.calibration import best_thresholds
from cxrgen.methods.grounded.fit import fit_grounded, with_maps
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.targets import all_details
from cxrgen.methods.grounded.validation import validate
from cxrgen.training.packed import PackedStudies

HEART, FRACTURE, EDEMA = map(OBSERVATIONS.index, ("Cardiomegaly", "Fracture", "Edema"))
STYLES = ("Both lungs appear clear. No effusion is found.", "Nothing suggests a pneumothorax.")
SIGNATURE = "Signed by Zzyzx."


class Drawn(PackedStudies):
    """The top of a film shows a large heart, and the bottom who reports. Fractures are unseen."""

    def __init__(self, count, seed, contrast=100):
        draw = torch.Generator().manual_seed(seed)
        large, self.style, broken = torch.rand(3, count, generator=draw) < 0.3
        self.films = torch.randint(60, (count, 2, 32, 32), generator=draw, dtype=torch.uint8)
        self.films[large, :, :8] += contrast
        self.films[self.style, :, -8:] += 100
        self.observations = torch.zeros(count, len(OBSERVATIONS))
        self.observations[:, HEART], self.observations[:, FRACTURE] = large, broken

    @property
    def table(self):
        labels = pd.DataFrame(self.observations.bool().numpy(), columns=OBSERVATIONS)
        reports = [f"{STYLES[style]} {SIGNATURE}" for style in self.style.tolist()]
        rows = range(len(self.films))
        return labels.assign(findings=reports, patient_id=rows, image_row=rows)

    @property
    def arrays(self):
        return [self.films.numpy()]


def written(model, studies):
    return list(model.generate(builders.studies(studies.films)))


def fit(studies, seed=0, **settings):
    settings = GroundedSettings(backbones=[], frontal_backbones=[], **settings)
    return fit_grounded(settings, 32, studies, seed)


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    train, new = Drawn(200, seed=0), Drawn(40, seed=1)
    fitted, folder = fit(train), tmp_path_factory.mktemp("grounded") / "model"
    validate(fitted, train, new)
    save_model(fitted.model, "grounded", folder)
    held_out = fitted.probes.observations.probabilities
    return SimpleNamespace(
        train=train, new=new, model=fitted.model, held_out=held_out, folder=folder
    )


def test_new_studies_get_the_finding_and_the_wording_that_their_films_show(case):
    model = fit(case.train, denials="benchmark").model
    reports = [report.report for report in written(model, case.new)]
    large = case.new.observations[:, HEART].bool().tolist()
    assert ["heart is enlarged" in report for report in reports] == large
    assert ["Nothing suggests" in report for report in reports] == case.new.style.tolist()


@pytest.mark.parametrize("style", ["assertive", "calibrated"])
def test_model_that_sees_only_the_heart_denies_nothing_else_and_says_so(case, style):
    predictions = written(fit(case.train, style=style, strictness=1.5).model, case.new)
    reports = {prediction.report for prediction in predictions}
    assert reports == {"The heart is enlarged.", "No finding can be reported."}
    for prediction in predictions:
        assert {"pneumothorax", "effusion", "fracture", "mass"} <= set(prediction.not_assessed)
        assert {"cardiomegaly", "scoliosis"}.isdisjoint(prediction.not_assessed)


@pytest.mark.parametrize("is_released", [False, True])
def test_report_hedges_three_findings_and_sums_up_the_rest_without_denying_them(
    is_released, tmp_path
):
    train = Drawn(600, seed=0)
    names = ["Pneumothorax", "Pleural Effusion", "Edema", "Cardiomegaly", "Atelectasis"]
    marked, draw = train.observations[:, HEART].clone(), torch.Generator().manual_seed(1)
    for name, share in zip(names, (0.2, 0.35, 0.35, 0.25, 0.25), strict=True):
        present = torch.rand(600, generator=draw) < share
        train.observations[:, OBSERVATIONS.index(name)] = marked * present
    fitted = fit(train, strictness=0.5)
    validate(fitted, train, Drawn(5, seed=1))
    save_model(fitted.model, "grounded", tmp_path)
    if is_released:
        description = json.loads((tmp_path / "model.json").read_text())
        del description["grounded"]["settings"]["max_hedges"]
        (tmp_path / "model.json").write_text(json.dumps(description))
    predictions = written(load_model(tmp_path), Drawn(40, seed=2))
    hedges = [[name for name in p.evidence if p.evidence[name].hedged] for p in predictions]
    assert max(map(len, hedges)) == (5 if is_released else 3)
    summed = [
        (p.report, named)
        for p, named in zip(predictions, hedges, strict=True)
        if "Further" in p.report
    ]
    assert bool(summed) != is_released
    for report, named in summed:
        assert report.endswith("cannot be excluded.")
        assert "pneumothorax" in named  # It is the least likely, but critical.
        assert "No effusion" not in report


def test_finding_that_is_stated_though_unseen_is_not_also_listed_as_not_assessed(case):
    model = fit(case.train, style="assertive", strictness=0.5).model
    for prediction in written(model, case.new):
        assert "Fracture" in prediction.findings
        assert "fracture" not in prediction.not_assessed


def test_words_follow_the_probability():
    model = fit(Drawn(400, seed=0, contrast=2)).model
    said = {"The heart is enlarged.": [], "Possible cardiomegaly.": [], "": []}
    for prediction in written(model, Drawn(150, seed=1, contrast=2)):
        sentence = next(text for text in said if text in prediction.report)
        evidence = prediction.evidence.get("cardiomegaly")
        said[sentence].append(
            evidence.probability if evidence else prediction.observations["Cardiomegaly"]
        )
    stated, hedged, left_out = said.values()
    assert min(stated) > 0.5 >= max(hedged) >= min(hedged) > 0.1
    assert max(left_out) < 0.5


def test_plain_finding_that_few_reports_mention_is_only_hedged():
    train = Drawn(400, seed=0)
    train.observations[:, HEART] *= torch.arange(400) % 5 < 2
    found = [
        prediction.evidence
        for prediction in written(fit(train).model, Drawn(40, seed=1))
        if prediction.evidence
    ]
    probabilities = [evidence["cardiomegaly"].probability for evidence in found]
    assert np.mean(probabilities) == pytest.approx(0.4, abs=0.08)
    assert max(probabilities) < 0.5


def test_unseen_finding_is_never_stated_but_in_the_assertive_style(case):
    def fractures(model):
        model.strictness, usual = 0.5, model.strictness
        reports = written(model, case.new)
        model.strictness = usual
        return {
            text for prediction in reports for text, _ in prediction.sentences if "fracture" in text
        }

    assert fractures(case.model) == set()
    assert fractures(fit(case.train, style="assertive").model) == {"There is a fracture."}


def test_held_out_probabilities_do_not_know_their_own_label(case):
    true = case.train.observations[:, FRACTURE]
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


def test_finding_that_never_occurred_has_no_chance(case):
    assert {prediction.observations["Edema"] for prediction in written(case.model, case.new)} == {0}


@pytest.mark.parametrize("spared", [0, 2])
@pytest.mark.parametrize("style", ["assertive", "calibrated"])
def test_finding_that_nearly_everyone_has_is_not_denied(spared, style):
    train = Drawn(40, seed=0)
    train.observations[spared:, EDEMA] = 1
    for prediction in written(fit(train, style=style, denials="benchmark").model, Drawn(5, seed=1)):
        assert "lungs appear clear" not in prediction.report
        assert ("There is pulmonary edema." in prediction.report) == (style == "assertive")


@pytest.mark.parametrize("style", ["assertive", "calibrated"])
def test_blank_films_give_no_finding(style):
    blank = Drawn(30, seed=0)
    blank.films.zero_()
    assert not any(
        prediction.findings for prediction in written(fit(blank, style=style).model, blank)
    )


def test_single_film_is_not_read_as_a_lateral_one():
    def drawn(count, seed):
        studies = Drawn(count, seed)
        # Only a lateral film shows edema, and where a frontal one shows the heart.
        wet = torch.rand(count, generator=torch.Generator().manual_seed(seed + 9)) < 0.3
        studies.films[:, 1, :8] = 30 + 100 * wet[:, None, None]
        studies.observations[:, EDEMA] = wet
        return studies

    model, new = fit(drawn(200, seed=0)).model, drawn(40, seed=1)
    for column, name in ((HEART, "Cardiomegaly"), (EDEMA, "Edema")):
        stated = [name in prediction.findings for prediction in written(model, new)]
        assert stated == new.observations[:, column].bool().tolist()
    new.films[:, 1] = new.films[:, 0]
    expected = [["Cardiomegaly"] * int(large) for large in new.observations[:, HEART]]
    assert [list(prediction.findings) for prediction in written(model, new)] == expected


def test_what_only_the_lateral_film_shows_is_not_denied_from_a_frontal_one():
    train, new = Drawn(200, seed=0), Drawn(10, seed=1)
    fluid = torch.rand(200, generator=torch.Generator().manual_seed(9)) < 0.3
    train.films[fluid, 1, 12:20] += 100
    train.observations[:, OBSERVATIONS.index("Pleural Effusion")] = fluid
    fitted = fit(train)
    for prediction in written(fitted.model, new):
        assert "No effusion is found." in prediction.report
        assert "effusion" not in prediction.not_assessed
    new.films[:, 1] = new.films[:, 0]
    for prediction in written(fitted.model, new):
        assert "effusion" not in prediction.report
        assert "effusion" in prediction.not_assessed
    validate(fitted, train, new)
    both, frontal = fitted.model.card.split("cannot see are:")[1].split("frontal film alone")
    assert frontal.count("effusion") == both.count("effusion") + 1


def test_curve_counts_what_the_reports_state_and_falls_with_strictness(case):
    curve = case.model.curve
    total = sum(len(report.findings) for report in written(case.model, case.new))
    assert list(curve.query("chosen")["stated"]) == [total]
    assert set(curve["true"]) == {case.new.observations.sum().item()}
    assert curve["stated"].is_monotonic_decreasing
    assert total > curve["stated"].iloc[-1]


def test_seed_matters_only_past_max_studies_and_every_study_still_counts(case):
    assert torch.equal(fit(case.train, seed=1).probes.observations.probabilities, case.held_out)
    first, second = (fit(case.train, seed, max_studies=20).probes for seed in (0, 1))
    assert not torch.equal(first.weights, second.weights)
    true, held_out = case.train.observations[:, HEART], first.observations.probabilities[:, HEART]
    assert roc_auc_score(true, held_out) > 0.99


def test_saved_folder_gives_the_same_predictions(case):
    assert written(load_model(case.folder), case.new) == written(case.model, case.new)


def test_folder_holds_no_signature_and_nothing_for_each_study(case):
    tables = [pd.read_parquet(file) for file in case.folder.glob("*.parquet")]
    text = "".join(table.to_json() for table in tables).lower()
    assert "both lungs appear clear" in text
    assert "zzyzx" not in text
    shapes = [array.shape for array in (*tables, *case.model.state_dict().values())]
    assert len(case.train) not in np.concatenate(shapes)


def test_card_gives_the_data_what_is_seen_and_the_scores_on_validation(case):
    card = (case.folder / "README.md").read_text()
    large = int(case.new.observations[:, HEART].sum())
    assert "fitted on 200 studies" in card
    assert f"| Stated | {large} | 1.00 |" in card
    assert "| cardiomegaly |" in card
    assert "| fracture |" not in card
    assert "cannot see are: mass, pneumothorax, " in card
    assert "deny only what it can see" in card


def test_card_warns_that_the_benchmarks_wording_denies_what_is_not_seen(case):
    fitted = fit(case.train, denials="benchmark")
    validate(fitted, case.train, case.new)
    assert "deny them all the same" in fitted.model.card


@pytest.mark.parametrize("damage", [{"image_size": 0}, {"parts": [-1]}, {"groups": 97}])
def test_folder_with_an_impossible_size_is_refused(case, tmp_path, damage):
    save_model(case.model, "grounded", tmp_path / "model")
    file = tmp_path / "model/model.json"
    description = json.loads(file.read_text())
    description["grounded"] |= damage
    file.write_text(json.dumps(description))
    with pytest.raises(CxrgenError, match=r"not a whole model folder|another model"):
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


@pytest.mark.parametrize(
    ("finding", "left", "has_map"),
    [
        ("effusion", 0.7, True),
        ("effusion", None, False),
        ("opacity", 0.7, False),
        ("opacity", 0.8, True),
    ],
)
def test_a_map_needs_both_sides_and_that_of_an_opacity_needs_surer_ones(finding, left, has_map):
    sides = {d.value: d for d in all_details() if d.finding == finding}
    aucs = {sides["right"]: 0.9} | ({sides["left"]: left} if left else {})
    assert (finding in with_maps(aucs)) == has_map
