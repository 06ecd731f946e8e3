import pytest
from tiny_vlms import write_vlm
from tunings import WORDS, fit, lessons, tuning


@pytest.fixture(scope="session")
def pupil(tmp_path_factory):
    return write_vlm(tmp_path_factory.mktemp("pupil"), WORDS, size=32, spread=0.3)


@pytest.fixture(scope="session")
def timid(pupil, tmp_path_factory):
    """Tuned on reports that mention few of the large hearts, so that it states none."""
    system = tuning(pupil, batch_size=24, training={"batch_size": 24, "epoch_studies": 720})
    folder = tmp_path_factory.mktemp("timid") / "model"
    return fit(system, folder, lessons(24, one_in=3), lessons(12, 1, one_in=3))
