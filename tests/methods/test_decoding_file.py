import builders
import pandas as pd
import pytest

from cxrgen.errors import CxrgenError
from cxrgen.methods.folder import load_model
from cxrgen.methods.side_files import write_decoding
from cxrgen.methods.supervised.model import load_network
from cxrgen.models.parts import NetworkParts
from cxrgen.models.settings import Decoding
from cxrgen.runtime.store.inputs import input_digest


@pytest.fixture
def folder(tmp_path, seeded_torch):
    system = builders.system(NetworkParts(encoder="cnn", decoder="cnn-rnn"))
    history = pd.DataFrame({"epoch": [0], "metric": ["loss"], "value": [1.0], "kept": [True]})
    builders.save_system(system, history, tmp_path / "model")
    return tmp_path / "model"


def test_folder_decodes_as_its_file_says_and_what_is_trained_from_it_does_not(folder):
    films, before = builders.films(2), input_digest(folder)
    greedy = builders.reports(load_model(folder), films)
    write_decoding(Decoding(beam=4, no_repeat=1), folder)
    assert builders.reports(load_model(folder), films) != greedy
    assert builders.reports(load_network(folder), films) == greedy
    assert input_digest(folder) == before


def test_bad_file_is_named(folder):
    (folder / "decoding.json").write_text('{"format_version": 1, "beam": 0}')
    with pytest.raises(CxrgenError, match=r"decoding\.json cannot be read"):
        load_model(folder)
