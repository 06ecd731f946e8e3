from collections import Counter

import builders
import numpy as np
import pytest
import torch
from pycocoevalcap.cider.cider import Cider
from stages import Stages

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.methods.floors.method import Floors, FloorSettings
from cxrgen.methods.floors.model import Floor, FloorDescription
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Inputs
from cxrgen.methods.supervised.model import load_network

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
    own = FloorSettings(floor=kind, image_size=32, backbone=backbone)
    return Floors().fit(own, *stages.splits, inputs), stages.films[
        list(stages.samples["image_row"])
    ]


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
    save_model(floor, "floor", tmp_path / "floor")
    loaded, expected = load_model(tmp_path / "floor"), builders.reports(floor, films)
    assert builders.reports(loaded, films.flip(0)) == expected[::-1]
    assert [builders.reports(loaded, one[None])[0] for one in films] == expected
    sentences = [own for each in loaded.generate(builders.studies(films)) for own in each.sentences]
    assert {retrieved for _, retrieved in sentences} == {True}


def test_floor_is_refused_where_a_trained_system_is_needed(tmp_path):
    description = FloorDescription(floor="constant", image_size=32, seed=0)
    save_model(Floor(description, ["Tube."]), "floor", tmp_path / "floor")
    with pytest.raises(CxrgenError, match="holds no encoder"):
        load_network(tmp_path / "floor")
