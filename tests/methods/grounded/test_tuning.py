from dataclasses import replace
from types import SimpleNamespace

import builders
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from phantoms import packed_phantoms
from pydantic import ValidationError
from sklearn.metrics import roc_auc_score

from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.features import compute_features
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.grounded.method import GroundedMethod, GroundedSystem
from cxrgen.methods.grounded.tuning import patient_folds, tune
from cxrgen.methods.interface import Inputs
from cxrgen.models.backbones import FrozenBackbone
from cxrgen.training.augmentation import vary_exposure
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.weights import save_weights

BACKBONE = {"name": "test_resnet", "pretrained": False, "frozen": True, "stages": 2, "grid": 1}


def system(**tuning):
    tuning = {"epochs": 12, "learning_rate": 5e-3, "head_learning_rate": 1e-2} | tuning
    return GroundedSystem(image_size=64, backbones=[], frontal_backbones=[BACKBONE], tuning=tuning)


def phantoms(count, seed):
    studies = packed_phantoms(count, seed)
    return replace(studies, table=studies.table.assign(patient_id=range(count)))


def inputs_for(folder, films, **more):
    torch.manual_seed(0)
    backbone = FrozenBackbone(system().readers[0][0])
    save_weights(backbone.network, folder / "backbone.safetensors")
    np.save(folder / "films.npy", films)
    files = {"backbones": [folder / "backbone.safetensors"], "films": [folder / "films.npy"]}
    return backbone, Inputs(files, **more)


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder, everyone = tmp_path_factory.mktemp("tuned"), phantoms(420, seed=0)
    (films,) = everyone.arrays
    backbone, inputs = inputs_for(folder, films)
    features = [compute_features(backbone, films[:, :1])]
    train, val = (
        replace(everyone, table=rows.reset_index(drop=True), arrays=features)
        for rows in (everyone.table[:400], everyone.table[400:])
    )
    test = phantoms(100, seed=1)
    frozen, tuned = (
        GroundedMethod().fit(settings, train, val, inputs)
        for settings in (system(epochs=0), system())
    )
    save_model(tuned, "grounded", folder / "model")
    return SimpleNamespace(
        test=test, frozen=written(frozen, test), tuned=written(tuned, test), folder=folder / "model"
    )


def written(model, studies):
    return list(model.generate(builders.studies(torch.tensor(studies.arrays[0]))))


def test_tuning_teaches_what_the_frozen_backbone_misses(case):
    def mean_auc(predictions):
        names = [name for name in OBSERVATIONS if case.test.table[name].any()]
        given = [[p.observations[name] for name in names] for p in predictions]
        return roc_auc_score(case.test.table[names], given)

    assert 1 - mean_auc(case.tuned) < (1 - mean_auc(case.frozen)) / 2


def test_the_side_in_the_report_is_right_and_is_where_the_map_peaks(case):
    verdicts = []
    for reference, prediction in zip(case.test.table["findings"], case.tuned, strict=True):
        true = {finding.name: finding.side for finding in read_findings(reference).findings}
        for finding in read_findings(prediction.report).findings:
            if {finding.side, true.get(finding.name)} <= {"left", "right"}:
                heat = prediction.evidence[finding.name].map
                peak = "left" if heat.argmax() % len(heat) >= len(heat) / 2 else "right"
                verdicts.append(finding.side == true[finding.name] == peak)
    assert len(verdicts) >= 10
    assert np.mean(verdicts) > 0.9


def test_a_tuned_folder_writes_what_the_fitted_model_wrote(case):
    assert written(load_model(case.folder), case.test) == case.tuned
    assert "2 copies of the last backbone" in (case.folder / "README.md").read_text()


def test_a_study_is_scored_by_the_copy_that_did_not_learn_from_it(tmp_path):
    studies = phantoms(12, seed=0)
    _, inputs = inputs_for(tmp_path, studies.arrays[0])
    table = studies.table.copy()
    table.loc[0, "Edema"] = not table.loc[0, "Edema"]
    first, second = (
        tune(system(epochs=2), given, inputs) for given in (studies, replace(studies, table=table))
    )
    copies = zip(first.backbones.networks, second.backbones.networks, strict=True)
    unchanged = [torch.equal(one.heads[0].weight, other.heads[0].weight) for one, other in copies]
    assert sorted(unchanged) == [False, True]
    # The sides come straight from the copies' cells.
    sides, changed_sides = (tuned.held_out.chunk(3, dim=1)[1] for tuned in (first, second))
    assert torch.equal(sides[0], changed_sides[0])
    assert not torch.equal(sides, changed_sides)


def test_a_killed_tuning_resumes_to_the_same_scores(tmp_path):
    class KilledAtThirdSave(Checkpoints):
        saves = 0

        def save(self, state):
            super().save(state)
            self.saves += 1
            if self.saves == 3:
                raise KeyboardInterrupt

    studies, settings = phantoms(16, seed=0), system(epochs=2, batch_size=8)
    _, inputs = inputs_for(tmp_path, studies.arrays[0])
    killed, resumed = (KilledAtThirdSave(tmp_path / "state", 0) for _ in range(2))
    with pytest.raises(KeyboardInterrupt):
        tune(settings, studies, replace(inputs, checkpoints=killed))
    scores = tune(settings, studies, replace(inputs, checkpoints=resumed)).held_out
    assert resumed.saves == 1
    assert torch.equal(scores, tune(settings, studies, inputs).held_out)


@given(st.lists(st.integers(0, 12), min_size=6).filter(lambda ids: len(set(ids)) >= 6))
def test_a_patients_studies_share_a_fold_and_no_fold_is_small(patients):
    folds = patient_folds(patients, 3).tolist()
    assert len(set(zip(patients, folds, strict=True))) == len(set(patients))
    assert min(map(folds.count, range(3))) >= 2


def test_exposure_varies_by_film_and_keeps_the_order_of_shades():
    films = torch.arange(256, dtype=torch.uint8).expand(4, 1, 1, -1)
    varied = vary_exposure(films, 0.2).int()
    assert (varied.diff() >= 0).all()
    assert len(varied.unique(dim=0)) == 4
    assert torch.equal(vary_exposure(films, 0), films)


def test_only_tuning_asks_for_a_gpu_and_it_needs_a_backbone():
    assert [GroundedMethod().needs(system(epochs=n)).gpu for n in (0, 1)] == [False, True]
    with pytest.raises(ValidationError, match="tuning needs a backbone"):
        GroundedSystem(image_size=64, backbones=[], frontal_backbones=[], tuning={"epochs": 1})
