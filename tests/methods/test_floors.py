from collections import Counter

import builders
import numpy as np
import pytest
import torch
from pycocoevalcap.cider.cider import Cider
from safetensors.numpy import load_file
from stages import Stages

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.methods.floors.method import Floors, FloorSettings
from cxrgen.methods.floors.model import Floor
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Inputs
from cxrgen.methods.supervised.model import load_network
from cxrgen.methods.training_cohort import CohortReference

pytestmark = pytest.mark.usefixtures("seeded_torch")

TRAIN = ["Lungs clear.", "Lungs clear.", "Lungs clear.", "Heart large. Tube.", "Tube.", "Rib bent."]
VAL = ["Heart large. Tube high.", "Heart large.", "Lungs hazy."]
TEST = ["Rib bent.", "Rib bent badly.", "Tube."]
KINDS = [("constant", None), ("random", None), ("nearest", None), ("nearest", builders.FROZEN)]


def fitted(folder, kind, backbone=None):
    settings = builders.tiny_settings(generator={"backbone": backbone or builders.SMALL})
    stages = Stages(folder, settings)
    SAMPLES.write(stages.samples.assign(findings=[*TRAIN, *VAL, *TEST]), stages.inputs.samples)
    inputs = Inputs({"backbones": [stages.start.generator_backbone] if backbone else []})
    settings = FloorSettings(floor=kind, image_size=32, backbone=backbone)
    return Floors().fit(settings, *stages.splits, inputs), stages.films[
        list(stages.samples["image_row"])
    ]


def store(floor, cohort):
    """As the workflow does. The cohort is the one that `fitted` made."""
    save_model(floor, "floor", cohort / "floor")
    samples = builders.generator_inputs(cohort).samples
    CohortReference.of(samples, [cohort / "generator.npy"], None).write(cohort / "floor")
    return cohort / "floor"


def test_constant_is_the_training_report_of_the_highest_cider_on_validation(tmp_path):
    def cider(text):
        true, ours = (
            {row: [report.lower().replace(".", " .")] for row, report in enumerate(side)}
            for side in (VAL, [text] * 3)
        )
        return Cider().compute_score(true, ours)[0]

    floor, films = fitted(tmp_path, "constant")
    # Neither the commonest training report, nor the best for the test split.
    assert set(builders.reports(floor, films)) == {max(TRAIN, key=cider)} == {"Heart large. Tube."}


def test_random_draws_every_training_report_evenly_by_its_seed(tmp_path):
    floor, films = fitted(tmp_path, "random")[0], builders.films(1200, size=8)
    drawn = builders.reports(floor, films)
    expected = {text: 200 * count for text, count in Counter(TRAIN).items()}
    assert Counter(drawn) == pytest.approx(expected, abs=55)
    other = Floor(floor.description.model_copy(update={"seed": 1}), TRAIN)
    assert builders.reports(other, films) != drawn


@pytest.mark.parametrize("backbone", [None, builders.FROZEN], ids=["thumbnails", "features"])
def test_nearest_takes_the_highest_cosine_of_standardised_features(tmp_path, backbone):
    floor, films = fitted(tmp_path, "nearest", backbone)
    films = torch.cat([films[:6], builders.films(30)])
    if backbone:
        features = floor.backbone(films).double().numpy().reshape(36, -1)
    else:
        features = films.numpy().reshape(36, 2, 16, 2, 16, 2).mean(axis=(3, 5)).reshape(36, -1)
    scaled = (features - features[:6].mean(axis=0)) / features[:6].std(axis=0, ddof=1).clip(1e-6)
    cosines = scaled @ scaled[:6].T / np.linalg.norm(scaled[:6], axis=1)
    reports = builders.reports(floor, films)
    assert reports == [TRAIN[row] for row in cosines.argmax(axis=1)]
    assert reports[:6] == TRAIN


@pytest.mark.parametrize(("kind", "backbone"), KINDS)
def test_stored_floor_gives_a_study_the_same_report_however_batched(tmp_path, kind, backbone):
    floor, films = fitted(tmp_path, kind, backbone)
    store(floor, tmp_path)
    loaded, expected = load_model(tmp_path / "floor"), builders.reports(floor, films)
    assert builders.reports(loaded, films.flip(0)) == expected[::-1]
    assert [builders.reports(loaded, one[None])[0] for one in films] == expected
    predictions = loaded.generate(builders.studies(films))
    sentences = [sentence for prediction in predictions for sentence in prediction.sentences]
    assert {retrieved for _, retrieved in sentences} == {True}


def test_floor_is_refused_where_a_trained_system_is_needed(tmp_path):
    store(fitted(tmp_path, "constant")[0], tmp_path)
    with pytest.raises(CxrgenError, match="holds no encoder"):
        load_network(tmp_path / "floor")


@pytest.mark.parametrize(("kind", "backbone"), KINDS)
def test_folder_holds_no_report_and_no_studys_features(tmp_path, kind, backbone):
    folder = store(fitted(tmp_path, kind, backbone)[0], tmp_path)
    weights = builders.starting_weights(tmp_path).generator_backbone
    for file in folder.iterdir():
        if file.name.startswith("backbone-"):
            assert load_file(file).keys() == load_file(weights).keys()
        elif file.suffix == ".safetensors":
            arrays = load_file(file)
            assert {name: array.ndim for name, array in arrays.items()} == {"mean": 1, "spread": 1}
        else:
            assert [text for text in TRAIN if text in file.read_text()] == []


@pytest.mark.parametrize(("kind", "backbone"), KINDS)
def test_floor_says_so_when_its_cohort_is_gone_or_has_other_studies(tmp_path, kind, backbone):
    folder = store(fitted(tmp_path, kind, backbone)[0], tmp_path)
    samples = builders.generator_inputs(tmp_path).samples
    SAMPLES.write(SAMPLES.read(samples).assign(findings="Other."), samples)
    with pytest.raises(CxrgenError, match=r"cohort that trained it is not there.*samples\.parquet"):
        load_model(folder)
    samples.unlink()
    with pytest.raises(CxrgenError, match="cohort that trained it is not there"):
        load_model(folder)


def test_floor_finds_its_cohort_in_the_working_folder_of_another_machine(tmp_path, monkeypatch):
    (cohort := tmp_path / "first").mkdir()
    floor, films = fitted(cohort, "nearest")
    folder = store(floor, cohort).rename(tmp_path / "floor")
    (tmp_path / "results/cohorts").mkdir(parents=True)
    cohort.rename(tmp_path / "results/cohorts/copied")
    monkeypatch.chdir(tmp_path)
    assert builders.reports(load_model(folder), films) == builders.reports(floor, films)


def test_nearest_refuses_a_cohort_whose_films_have_changed(tmp_path):
    folder = store(fitted(tmp_path, "nearest")[0], tmp_path)
    np.save(tmp_path / "generator.npy", np.load(tmp_path / "generator.npy") // 2)
    with pytest.raises(CxrgenError, match="other films or features"):
        load_model(folder)
