import pytest
from tiny_vlms import write_vlm

WORDS = "the heart is normal large no small left right effusion lungs are clear cough fever . < >"


@pytest.fixture(scope="session")
def tiny_vlm(tmp_path_factory):
    return write_vlm(tmp_path_factory.mktemp("tiny-vlm"), WORDS.split())
