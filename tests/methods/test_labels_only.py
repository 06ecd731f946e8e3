"""What reads the film learns from studies that have labels and no report."""

import builders
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import roc_auc_score

from cxrgen.cohorts.schemas import LABELS_ONLY, SAMPLES
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.fit import fit_grounded
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.interface import Inputs
from cxrgen.methods.plus.cross_entropy import train_supervised
from cxrgen.methods.plus.encoder import RidgeEncoder
from cxrgen.methods.plus.settings import SupervisedPlusSettings
from cxrgen.methods.probes.directions import part_sizes
from cxrgen.methods.probes.probes import drawn_rows
from cxrgen.models.hou.mlc import weighted_bce
from cxrgen.training.packed import PackedStudies
from cxrgen.training.studies import StudyTensors

THUMBNAILS = {"backbones": [], "frontal_backbones": []}
PNEUMOTHORAX = OBSERVATIONS.index("Pneumothorax")


@pytest.fixture
def cohort(tmp_path):
    """The cohort's own 120 training studies have no pneumothorax. Another hospital's 200 do.

    That one's films are marked at the left, and it labels no fracture. Its edema cannot be seen,
    but is commoner than at home.
    """
    draw = np.random.default_rng(0)
    split = np.repeat(["train", LABELS_ONLY, "test"], [120, 200, 60])
    is_added, films = split == LABELS_ONLY, draw.integers(60, size=(380, 1, 32, 32), dtype=np.uint8)
    table = pd.DataFrame(False, range(380), OBSERVATIONS, dtype="boolean")
    table["Pneumothorax"] = (draw.random(380) < 0.3) & (split != "train")
    table["Fracture"] = pd.Series(draw.random(380) < 0.4, dtype="boolean").mask(is_added)
    table["Edema"] = draw.random(380) < np.where(is_added, 0.6, 0.05)
    films[table["Pneumothorax"], :, :8] += 100
    films[is_added, :, :, :4] += 80
    ids = list(map(str, range(380)))
    table = table.assign(
        study_id=ids, patient_id=ids, frontal="", lateral="", mesh=[["Lung"]] * 380
    )
    table = table.assign(
        findings=np.where(is_added, "", "The heart is normal in size."),
        source=np.where(is_added, "other", None),
        image_row=range(380),
        split=split,
    )
    SAMPLES.write(table, tmp_path / "samples.parquet")
    np.save(tmp_path / "films.npy", films.repeat(2, axis=1))
    return [
        PackedStudies.read(tmp_path / "samples.parquet", name, [tmp_path / "films.npy"])
        for name in ("train", "test")
    ]


def test_what_writes_gets_only_the_studies_with_a_report(cohort):
    train, test = cohort
    assert (len(train), len(train.with_labels_only()), len(test.with_labels_only())) == (
        120,
        320,
        60,
    )
    assert train.table["Fracture"].dtype == bool


def test_grounded_sees_what_only_the_labels_show_and_not_what_only_tells_the_hospital(cohort):
    train, test = cohort
    model = fit_grounded(GroundedSettings(**THUMBNAILS), 32, train, 0).model
    assert model.visible(model.one_film) == {"pneumothorax"}
    (films,) = test.images(list(range(len(test))))
    predictions = list(model.generate(builders.studies(torch.tensor(films))))
    assert ["pneumothorax" in p.evidence for p in predictions] == list(test.table["Pneumothorax"])
    fractures = np.mean([prediction.observations["Fracture"] for prediction in predictions])
    assert fractures == pytest.approx(train.table["Fracture"].mean(), abs=0.05)


def test_encoder_of_the_plus_systems_learns_from_the_labels(cohort):
    train, test = cohort
    settings = SupervisedPlusSettings(image_size=32, probes=THUMBNAILS)
    encoder = RidgeEncoder(settings, part_sizes(settings.probes))
    assert len(encoder.fit(train, 0).log_odds) == len(train)
    scores = encoder.encode_all(test).log_odds[:, PNEUMOTHORAX]
    assert roc_auc_score(test.table["Pneumothorax"], scores) > 0.95


def test_card_of_a_plus_system_counts_each_source(cohort, tmp_path):
    schedule = {"min_epochs": 1, "max_epochs": 1}
    settings = SupervisedPlusSettings(image_size=32, probes=THUMBNAILS, training=schedule)
    train, test = cohort
    train.table.loc[train.table["Fracture"], "findings"] = "There is a rib fracture."
    train_supervised(settings, train, test, Inputs()).save(tmp_path)
    card = (tmp_path / "README.md").read_text()
    assert "| The cohort's own | 120 | 0 |\n| `other` | 0 | 200 |" in card


def test_studies_with_a_report_keep_half_of_the_basis(cohort):
    everyone = cohort[0].with_labels_only()
    rows = drawn_rows(everyone, GroundedSettings(max_studies=100), 0)
    assert (len(rows), everyone.has_report[rows].sum()) == (100, 50)


def test_unknown_label_or_term_gives_the_mlc_no_gradient(cohort):
    labels = StudyTensors(cohort[0].with_labels_only(), torch.device("cpu")).concept_labels(
        ["Lung"]
    )
    logits = torch.zeros_like(labels, requires_grad=True)
    weighted_bce(logits, labels, torch.full((15,), 0.5)).backward()
    untaught = (logits.grad == 0).nonzero()
    assert set(untaught[:, 0].tolist()) == set(range(120, 320))
    assert set(untaught[:, 1].tolist()) == {OBSERVATIONS.index("Fracture"), 14}
