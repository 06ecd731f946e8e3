from collections import Counter

import builders
import numpy as np
import pytest
import torch
from pycocoevalcap.cider.cider import Cider
from stages import Stages

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.systems.floors import Floor, FloorDescription
from cxrgen.systems.folder import load_model, load_system, save_floor
from cxrgen.training.floors import fit_floor
from cxrgen.training.report_table import report_table
from cxrgen.training.studies import Studies

pytestmark = pytest.mark.usefixtures("seeded_torch")

TRAIN = ["Lungs clear.", "Lungs clear.", "Lungs clear.", "Heart large. Tube.", "Tube.", "Rib bent."]
VAL = ["Heart large. Tube high.", "Heart large.", "Lungs hazy."]
TEST = ["Rib bent.", "Rib bent badly.", "Tube."]
KINDS = [("constant", None), ("random", None), ("nearest", None), ("nearest", builders.FROZEN)]


def fitted(folder, kind, backbone=None):
    settings = builders.tiny_settings(generator={"backbone": backbone or builders.SMALL})
    stages = Stages(folder, settings)
    SAMPLES.write(stages.samples.assign(findings=[*TRAIN, *VAL, *TEST]), stages.inputs.samples)
    train, val, test = (
        Studies(stages.inputs.samples, split, stages.inputs.images, stages.device)
        for split in ("train", "val", "test")
    )
    description = FloorDescription(floor=kind, image_size=32, seed=0, backbone=backbone)
    floor = fit_floor(description, train, val, backbone and stages.start.generator_backbone)
    return floor, stages.films[list(stages.samples["image_row"])], test


def test_constant_is_the_training_report_of_the_highest_cider_on_validation(tmp_path):
    def cider(text):
        true, ours = (
            {row: [report.lower().replace(".", " .")] for row, report in enumerate(side)}
            for side in (VAL, [text] * 3)
        )
        return Cider().compute_score(true, ours)[0]

    floor, films, _ = fitted(tmp_path, "constant")
    # Neither the commonest training report, nor the best for the test split.
    assert set(floor.predict(films)[0]) == {max(TRAIN, key=cider)} == {"Heart large. Tube."}


def test_random_draws_every_training_report_evenly_by_its_seed(tmp_path):
    floor, films = fitted(tmp_path, "random")[0], builders.films(1200, size=8)
    drawn = floor.predict(films)[0]
    expected = {text: 200 * count for text, count in Counter(TRAIN).items()}
    assert Counter(drawn) == pytest.approx(expected, abs=55)
    other = Floor(floor.description.model_copy(update={"seed": 1}), TRAIN)
    assert other.predict(films)[0] != drawn


@pytest.mark.parametrize("backbone", [None, builders.FROZEN], ids=["thumbnails", "features"])
def test_nearest_takes_the_highest_cosine_of_standardised_features(tmp_path, backbone):
    floor, films, _ = fitted(tmp_path, "nearest", backbone)
    films = torch.cat([films[:6], builders.films(30)])
    if backbone:
        features = floor.backbone(films).double().numpy().reshape(36, -1)
    else:
        features = films.numpy().reshape(36, 2, 16, 2, 16, 2).mean(axis=(3, 5)).reshape(36, -1)
    scaled = (features - features[:6].mean(axis=0)) / features[:6].std(axis=0, ddof=1).clip(1e-6)
    cosines = scaled @ scaled[:6].T / np.linalg.norm(scaled[:6], axis=1)
    reports = floor.predict(films)[0]
    assert reports == [TRAIN[row] for row in cosines.argmax(axis=1)]
    assert reports[:6] == TRAIN


@pytest.mark.parametrize(("kind", "backbone"), KINDS)
def test_stored_floor_gives_a_study_the_same_report_however_batched(tmp_path, kind, backbone):
    floor, films, test = fitted(tmp_path, kind, backbone)
    save_floor(floor, tmp_path / "floor")
    loaded, expected = load_model(tmp_path / "floor"), floor.predict(films)[0]
    assert loaded.predict(films.flip(0))[0] == expected[::-1]
    assert [loaded.predict(one[None])[0][0] for one in films] == expected
    table = report_table(loaded, test)
    assert list(table["generated"]) == expected[-3:]
    assert set(table["origins"].explode()) == {"retrieved"}


def test_floor_is_refused_where_a_trained_system_is_needed(tmp_path):
    description = FloorDescription(floor="constant", image_size=32, seed=0)
    save_floor(Floor(description, ["Tube."]), tmp_path / "floor")
    with pytest.raises(CxrgenError, match="holds a floor"):
        load_system(tmp_path / "floor")
