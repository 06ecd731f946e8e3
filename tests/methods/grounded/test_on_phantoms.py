import json
from collections import defaultdict

import builders
import numpy as np
import pytest
import torch
from phantoms import packed_phantoms
from PIL import Image
from typer.testing import CliRunner

from cxrgen.cli.main import app
from cxrgen.labels.findings.reader import read_findings
from cxrgen.methods.folder import save_model
from cxrgen.methods.grounded.fit import fit_grounded
from cxrgen.methods.grounded.heads import FeatureLayout
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import SIDES, DrawnFindings

SIZE = 64
LESIONS = ("effusion", "opacity", "nodule", "pneumothorax")


@pytest.fixture(scope="module")
def model():
    settings = GroundedSettings(backbones=[], frontal_backbones=[])
    return fit_grounded(settings, SIZE, packed_phantoms(400, seed=0), seed=0).model


def films(findings, seed):
    """One seed gives one patient, whatever the findings."""
    anatomy = sample_anatomy(findings, np.random.default_rng(seed))
    draws = (draw_frontal, draw_lateral)
    return np.array([draw(findings, anatomy, SIZE, np.random.default_rng(seed)) for draw in draws])


@pytest.mark.parametrize("lesion", LESIONS)
@pytest.mark.parametrize("side", SIDES)
def test_evidence_lies_on_the_drawn_lesion(model, lesion, side):
    for seed in range(3):
        sick, well = films(DrawnFindings(**{lesion: side}), seed), films(DrawnFindings(), seed)
        (prediction,) = model.generate(builders.studies(torch.tensor(sick[None])))
        heat = prediction.evidence[lesion].map
        cells = len(heat)
        change = abs(sick[0] - well[0].astype(float))
        by_cell = change.reshape(cells, SIZE // cells, cells, -1).mean(axis=(1, 3))
        drawn = by_cell > by_cell.max() / 4
        assert drawn.mean() < 0.25
        assert drawn.flat[heat.argmax()]


def test_predict_draws_the_evidence_on_the_lesions_side(model, tmp_path, monkeypatch):
    def predict(arguments):
        return CliRunner().invoke(app, ["predict", "model", *arguments.split()])

    def tint_by_half(path):
        pixels = np.asarray(Image.open(path), dtype=float)
        return [half.max() for half in np.hsplit(pixels[..., 0] - pixels[..., 2], 2)]

    monkeypatch.chdir(tmp_path)
    save_model(model, "grounded", tmp_path / "model")
    for name, film in zip("ab", films(DrawnFindings(effusion="right"), seed=0), strict=True):
        Image.fromarray(film).save(f"{name}.png")
    said = json.loads(predict("a.png b.png --json --evidence one").stdout)
    assert {path.stem for path in tmp_path.glob("one/*")} == set(said["evidence"])
    patients_right, patients_left = tint_by_half("one/effusion.png")
    assert patients_right > patients_left
    assert "not an empty folder" in predict("a.png b.png --evidence one").stderr

    (tmp_path / "films.csv").write_text("study,image\n../x,a.png\n../x,b.png\n")
    assert predict("films.csv --output out.csv --evidence many").exit_code == 0
    (drawn,) = tmp_path.glob("many/*/effusion.png")
    assert tint_by_half(drawn) == [patients_right, patients_left]


def test_what_a_fixed_point_would_place_as_well_has_no_map(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(model, "grounded", tmp_path / "model")
    drawn = films(DrawnFindings(large_heart=True, effusion="left"), seed=0)
    for name, film in zip("ab", drawn, strict=True):
        Image.fromarray(film).save(f"{name}.png")
    result = CliRunner().invoke(app, "predict model a.png b.png --json --evidence drawn")
    said = json.loads(result.stdout)
    assert set(said["evidence"]) == {"cardiomegaly", "effusion"}
    assert [path.name for path in tmp_path.glob("drawn/*")] == ["effusion.png"]
    assert said["warnings"][-1].endswith("no map: cardiomegaly.")


def test_sides_are_given_where_the_films_show_them_and_are_right(model):
    test, right = packed_phantoms(120, seed=1), defaultdict(list)
    predictions = model.generate(builders.studies(torch.tensor(test.arrays[0])))
    for reference, prediction in zip(test.table["findings"], predictions, strict=True):
        true = {finding.name: finding.side for finding in read_findings(reference).findings}
        for finding in read_findings(prediction.report).findings:
            if finding.side and true.get(finding.name):
                right[finding.name].append(finding.side == true[finding.name])
    assert set(LESIONS) <= set(right)
    assert np.mean([is_right for verdicts in right.values() for is_right in verdicts]) > 0.97


def test_evidence_of_backbones_on_different_grids_is_put_on_the_finest():
    backbone = {"name": "test_resnet", "frozen": True}
    settings = GroundedSettings(
        backbones=[backbone | {"stages": 2, "grid": 2}],
        frontal_backbones=[backbone | {"stages": 1, "grid": 4}],
    )
    layout = FeatureLayout(settings, [4, 8, 4, 8, 16])
    assert layout.frontal.tolist() == [True] * 12 + [False] * 12 + [True] * 16
    terms = torch.zeros(12 + 16)
    terms[4 + 1], terms[12 + 3] = 1, 0.25  # The top right of each grid.
    assert layout.evidence(terms)[:2].tolist() == [[0, 0, 0.5, 1], [0, 0, 0.5, 0.5]]
