"""`no-arl-plus` and what is trained from it, on phantoms whose findings are rare and faint."""

from dataclasses import replace
from statistics import fmean
from types import SimpleNamespace

import builders
import plans
import pytest
import torch
from phantoms import packed_phantoms
from sklearn.metrics import f1_score

from cxrgen.errors import CxrgenError
from cxrgen.labels.contradictions import contradictions, repeats
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Inputs
from cxrgen.methods.plus.method import ReinforcedPlus, SupervisedPlus
from cxrgen.methods.plus.settings import ReinforcedPlusSettings, SupervisedPlusSettings
from cxrgen.methods.probes.probes import labels_of
from cxrgen.models.plus.sentence_types import FindingPlan
from cxrgen.sources.phantom.findings import DRAWN_OBSERVATIONS
from cxrgen.training.reward_correlation import stated_observations

pytestmark = pytest.mark.xdist_group("plus")


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    train, val, test = (packed_phantoms(n, seed, True) for seed, n in enumerate((800, 24, 600)))
    settings = SupervisedPlusSettings(
        image_size=64,
        probes={"backbones": [], "frontal_backbones": []},
        size=32,
        training={"learning_rate": 0.02, "max_epochs": 5},
    )
    folder = tmp_path_factory.mktemp("plus") / "base"
    base = SupervisedPlus().fit(settings, train, val, Inputs())
    save_model(base, "supervised-plus", folder)
    return SimpleNamespace(train=train, val=val, test=test, base=base, folder=folder)


def reinforce(case, **settings):
    chosen = ReinforcedPlusSettings(base="base", **settings)
    return ReinforcedPlus().fit(chosen, case.train, case.val, Inputs({"base": [case.folder]}))


@pytest.fixture(scope="module")
def adversarial(case):
    return reinforce(
        case, samples=2, discriminator_epochs=3, training={"min_epochs": 3, "max_epochs": 3}
    )


def written(model, studies):
    return builders.reports(model, studies.arrays[0])


def f1(reports, studies):
    true, stated = labels_of(studies).bool().numpy(), stated_observations(reports)
    return dict(
        zip(OBSERVATIONS, f1_score(true, stated, average=None, zero_division=0), strict=True)
    )


def test_given_the_true_findings_it_says_them(case):
    writer, visual = case.base.writer, case.base.encoder.encode_all(case.test).visual
    true = labels_of(case.test)[:, 1:].bool()
    reports = writer.texts(writer.write(visual, FindingPlan(true, torch.zeros_like(true))))
    scores = f1(reports, case.test)
    assert min(scores[name] for name in DRAWN_OBSERVATIONS) > 0.95
    for fault in (repeats, contradictions):
        assert not any(fault(report, builtin_labeler()) for report in set(reports))


def test_the_adversarial_stage_gains_a_tenth_in_macro_f1_over_the_drawn_findings(case, adversarial):
    before, after = (f1(written(model, case.test), case.test) for model in (case.base, adversarial))
    assert fmean(after[name] - before[name] for name in DRAWN_OBSERVATIONS) >= 0.10


def test_its_reward_follows_clinical_f1(adversarial):
    history = adversarial.history.query("metric == 'val_reward_correlation'")
    assert history["value"].min() >= 0.4


def test_fluency_alone_does_not(case):
    brief = {"discriminator_epochs": 1, "samples": 2, "training": {"max_epochs": 1}}
    history = reinforce(case, fluency_weight=1, **brief).history
    assert history.query("metric == 'val_reward_correlation'")["value"].max() < 0.4


def test_the_rule_based_reward_trains_the_same_base(case):
    model = reinforce(case, reward="cider-clinical", samples=2, training={"max_epochs": 1})
    assert model.writer.planner.thresholds.any()
    assert torch.equal(model.encoder.weights, case.base.encoder.weights)


def with_reports(studies, text):
    return replace(studies, table=studies.table.assign(findings=text))


def test_reports_in_another_language_are_refused(case):
    train = with_reports(case.val, "Derrame en la base derecha.")
    with pytest.raises(CxrgenError, match="reads English"):
        SupervisedPlus().fit(case.base.description.settings, train, case.val, Inputs())


def test_a_base_that_learnt_other_sentences_is_refused(case):
    train, settings = with_reports(case.val, "Edema."), ReinforcedPlusSettings(base="base")
    with pytest.raises(CxrgenError, match="Train it again"):
        ReinforcedPlus().fit(settings, train, case.val, Inputs({"base": [case.folder]}))


def test_its_folder_gives_the_same_reports(case, adversarial, tmp_path):
    save_model(adversarial, "reinforced-plus", tmp_path / "model")
    assert written(load_model(tmp_path / "model"), case.val) == written(adversarial, case.val)


@pytest.mark.parametrize(
    "entry",
    [
        {"method": "reinforced-plus", "base": "no-arl"},
        {"method": "reinforced-plus", "base": "grounded"},
        {"base": "no-arl-plus", "reward": "adversarial"},
    ],
)
def test_a_base_of_another_kind_is_refused_when_the_settings_load(entry):
    with pytest.raises(CxrgenError, match="cannot be the base"):
        plans.systems(systems={"mine": entry})
