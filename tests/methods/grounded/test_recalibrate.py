"""A model of drawn films, at a hospital where the mark of a large heart is often something else."""

import builders
import numpy as np
import pandas as pd
import pictures
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score
from stages import made_up_samples
from typer.testing import CliRunner

import cxrgen
from cxrgen.cli.main import app
from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.grounded.fit import fit_grounded
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.validation import validate
from cxrgen.methods.overlap import check_overlap
from cxrgen.training.packed import PackedStudies

SIZE = 64


def draw(count, seed, enlarged_if_marked):
    random = np.random.default_rng(seed)
    marked = random.random(count) < 0.4
    films = np.stack([pictures.phantom(1000 * seed + n, size=SIZE) for n in range(count)])
    films[marked, 30:46, 22:48] = 215
    return films, marked & (random.random(count) < enlarged_if_marked)


@pytest.fixture(scope="module")
def hospital(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hospital")
    films, enlarged = draw(200, 0, 0.95)
    table = pd.DataFrame(False, range(200), OBSERVATIONS).assign(
        Cardiomegaly=enlarged, Fracture=np.arange(200) % 5 == 0, findings="No effusion."
    )
    table = table.assign(patient_id=range(200), image_row=range(200))
    train = PackedStudies(table, [films[:, None].repeat(2, axis=1)])
    fit = fit_grounded(GroundedSettings(backbones=[], frontal_backbones=[]), SIZE, train, 0)
    validate(fit, train, train)
    save_model(fit.model, "grounded", folder / "model")

    films, enlarged = draw(160, 1, 0.2)
    for number, film in enumerate(films):
        Image.fromarray(film).save(folder / f"{number}.png")
    (folder / "0.png").write_text("This is no picture.")
    rows = pd.DataFrame({"study": range(160), "patient": range(160), "view": "AP"}).assign(
        image=[f"{number}.png" for number in range(160)],
        labels=np.where(enlarged, "Cardiomegaly", "Normal"),
        split=np.repeat(["", "test"], [100, 60]),
    )
    rows.to_csv(folder / "films.csv", index=False)
    rows[:40].to_csv(folder / "few.csv", index=False)
    arguments = [folder / "model", folder / "films.csv", "-o", folder / "copy"]
    result = CliRunner().invoke(app, ["recalibrate", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return folder, films[100:, None].repeat(2, axis=1), enlarged[100:], result.output


def test_new_films_get_the_hospitals_rate_and_keep_their_ranks(hospital):
    folder, films, enlarged, _ = hospital
    before, after = (
        list(load_model(folder / name).generate(builders.studies(films)))
        for name in ("model", "copy")
    )
    old, new = (pd.DataFrame(p.observations for p in made) for made in (before, after))
    assert old["Cardiomegaly"].mean() > 0.3
    assert new["Cardiomegaly"].mean() == pytest.approx(0.08, abs=0.05)
    assert (old["No Finding"].max(), new["No Finding"].min() > 0.8) == (0, True)
    aucs = [roc_auc_score(enlarged, table["Cardiomegaly"]) for table in (old, new)]
    assert aucs[0] == pytest.approx(aucs[1])
    assert list(new["Fracture"]) == pytest.approx(list(old["Fracture"]))  # It has no labels there.
    stated = [sum("heart is enlarged" in p.report for p in made) for made in (before, after)]
    assert stated[1] < stated[0] / 5
    assert any("Possible cardiomegaly" in p.report for p in after)


def test_calibration_is_shown_before_and_after_without_the_test_split(hospital, tmp_path):
    folder, *_, printed = hospital
    table = cxrgen.recalibrate(folder / "model", folder / "films.csv", output=tmp_path)
    heart = table.set_index("observation").loc["Cardiomegaly"]
    assert list(table["observation"]) == ["No Finding", "Cardiomegaly"]
    assert heart["studies"] + len(table.attrs["left_out"]) == 100
    assert heart["mean_after"] == pytest.approx(heart["share"], abs=0.02)
    assert heart["brier_after"] < heart["brier_before"] / 2
    assert f"Studies left out: {100 - heart['studies']}, such as 0" in printed
    for text in (printed, (tmp_path / "README.md").read_text()):
        assert f"{heart['brier_after']:.3f}" in text


@pytest.mark.parametrize(
    ("model", "manifest", "output", "fault"),
    [
        ("model", "few.csv", "new", r"of 3\d patients .* It needs 50"),
        ("model", "films.csv", "model", "is not an empty folder"),
        ("copy", "films.csv", "new", "is recalibrated already"),
    ],
)
def test_refusal_writes_nothing(hospital, model, manifest, output, fault):
    folder = hospital[0]
    before = set(folder.rglob("*"))
    with pytest.raises(CxrgenError, match=fault):
        cxrgen.recalibrate(folder / model, folder / manifest, output=folder / output)
    assert set(folder.rglob("*")) == before


def test_copy_is_not_tested_on_the_patients_that_recalibrated_it(hospital, tmp_path):
    folder, films, *_ = hospital

    def check(number):
        table = made_up_samples(["test"]).assign(
            study_id="new", patient_id=str(number), frontal=str(folder / f"{number}.png")
        )
        SAMPLES.write(table, samples := tmp_path / "samples.parquet")
        return check_overlap(folder / "copy", builders.studies(films[:1], table), samples)

    assert not any("recalibrated" in warning for warning in check(120))
    with pytest.raises(CxrgenError, match="on the patients of 1 of these 1"):
        check(20)
