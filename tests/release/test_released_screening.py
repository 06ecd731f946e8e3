"""A folder that the release wrote has no summary of its films."""

import shutil

from PIL import Image
from workflows import COHORT

from cxrgen.images.study_films import read_study
from cxrgen.methods.predictor import Predictor


def test_its_cohort_tells_a_film_unlike_the_training_set(
    released_run, released_predictions, tmp_path
):
    folder = released_run / COHORT / "models" / "random" / "seed0"
    film = released_run / released_predictions["studies"]["CXR1"]["frontal"]
    Image.open(film).point(lambda level: level // 2).save(tmp_path / "dim.png")
    usual, dim = read_study(film), read_study(tmp_path / "dim.png")
    assert Predictor(folder).warnings(usual) == list(usual.warnings)
    assert "unlike the frontal films" in Predictor(folder).warnings(dim)[-1]
    alone = shutil.copytree(folder, tmp_path / "a/b/c/model")
    assert Predictor(alone).warnings(dim) == list(dim.warnings)
