import json
import shutil
from dataclasses import dataclass

import builders
import plans
import pytest
import torch
from builders import load_system
from stages import Stages

from cxrgen import bundle
from cxrgen.errors import CxrgenError
from cxrgen.methods.folder import save_model
from cxrgen.methods.interface import Model
from cxrgen.methods.supervised.model import NetworkModel
from cxrgen.runtime import code

EXAMPLE = bundle.ROOT / "examples/gru_plugin.py"
ENCODER = """
from cxrgen.models.cnn_encoder import CnnEncoder
PARTS: dict = {"encoder": {"mine": {"class": "Mine", "gives": %s}}}
class Mine(CnnEncoder): pass
"""


def systems(plugins, **entries):
    overlay = {"plugins": [str(file) for file in plugins], "systems": entries}
    return {name: system.settings for name, system in plans.systems(**overlay).items()}


def written(folder, text, name="mine.py"):
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture
def trained(tmp_path):
    """With the plug-in's own file gone."""
    copied = shutil.copy(EXAMPLE, tmp_path / "own.py")
    stages = Stages(tmp_path, builders.tiny_settings())
    stages.train_generator(systems([copied], gru={"encoder": "cnn", "decoder": "gru"})["gru"])
    model = NetworkModel(stages.system)
    copied.unlink()
    save_model(model, "supervised", tmp_path / "model")
    return model, tmp_path / "model"


def test_folder_of_a_plugins_system_works_without_the_plugin(trained, tmp_path):
    system, folder = trained
    loaded = load_system(folder.rename(tmp_path / "moved"), trust_code=True)
    assert isinstance(loaded.generator.decoder.words.cell, torch.nn.GRUCell)
    films = builders.films(3)
    assert builders.reports(loaded, films) == builders.reports(system, films)
    assert str(tmp_path) not in (tmp_path / "moved/model.json").read_text()


def test_code_in_a_folder_runs_only_if_trusted(trained, tmp_path):
    _, folder = trained
    with (folder / "decoder.py").open("a") as code:
        code.write(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n")
    with pytest.raises(CxrgenError, match="--trust-code"):
        load_system(folder)
    assert not (tmp_path / "ran").exists()
    load_system(folder, trust_code=True)
    assert (tmp_path / "ran").exists()


def test_folder_cannot_point_at_code_outside_itself(trained):
    _, folder = trained
    description = json.loads((folder / "model.json").read_text())
    description["architecture"]["parts"]["plugged"]["decoder"]["file"] = str(EXAMPLE)
    (folder / "model.json").write_text(json.dumps(description))
    (folder / "decoder.py").unlink()
    with pytest.raises(CxrgenError, match=r"decoder\.py is missing"):
        load_system(folder, trust_code=True)


def test_example_reward_favours_reports_without_repeats():
    entry = systems([EXAMPLE], varied={"base": "no-arl", "reward": "variety"})["varied"]
    reward = entry.part("reward").load()(None, builders.reward_setup(), [])
    sampled = builders.rollout([[[4], [4]], [[4], [5]]], torch.zeros(2), [0, 1])
    advantages, _ = reward.advantages(None, sampled, [[[4]], [[5], [5]]])
    assert advantages.tolist() == [-0.5, 0.5]


def test_edit_changes_only_the_entries_that_use_the_file_and_a_comment_none(tmp_path):
    def dumped(text):
        entries = systems(
            [written(tmp_path, text)], custom={"encoder": "mine", "decoder": "att2in"}
        )
        for cached in (code.read_source, code._follow, code._link):
            cached.cache_clear()
        return {name: entry.model_dump() for name, entry in entries.items()}

    text = ENCODER % '["regions"]'
    before, commented, edited = (dumped(text + end) for end in ("", "# Why.\n", "SIZE = 2\n"))
    assert commented == before
    assert [name for name in before if edited[name] != before[name]] == ["custom"]


def test_decoder_is_checked_against_what_a_plugins_encoder_gives(tmp_path):
    with pytest.raises(CxrgenError, match="reads regions, which the encoder 'mine' does not give"):
        systems(
            [written(tmp_path, ENCODER % "[]")], custom={"encoder": "mine", "decoder": "att2in"}
        )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (None, "cannot be read as Python: .*No such file"),
        ("class (", "cannot be read as Python: .*line 1"),
        ("class A: pass", "has no table of its parts"),
        ("PARTS = {'decoder': {'a': {'class': A}}}", "must hold plain values"),
        ("PARTS = {'decoder': {'a': {'class': 'A'}}}", "defines no class 'A'"),
        ("PARTS = {'decoders': {}}", "PARTS.decoders.*'encoder', 'decoder', 'reward'"),
        (ENCODER % '["region"]', "PARTS.encoder.mine.gives"),
        (ENCODER.replace('"mine"', '"cnn"') % "[]", "and cxrgen both have the encoder 'cnn'"),
    ],
)
def test_faulty_plugin_is_refused_with_its_file_and_cause(tmp_path, text, complaint):
    file = written(tmp_path, text) if text else tmp_path / "mine.py"
    with pytest.raises(CxrgenError, match=rf"mine\.py.*{complaint}"):
        systems([file])


def test_two_plugins_cannot_give_one_name(tmp_path):
    files = [written(tmp_path, ENCODER % "[]", name) for name in ("a.py", "b.py")]
    with pytest.raises(CxrgenError, match=r"b\.py and .*a\.py both have the encoder 'mine'"):
        systems(files)


DECLARING = """
from cxrgen.models.baselines import CnnRnnDecoder
PARTS = {"decoder": {"mine": {"class": "Mine", "settings": {"layers": 1, "gain": 0.5}}}}
class Mine(CnnRnnDecoder):
    def __init__(self, blueprint):
        super().__init__(blueprint)
        self.given = blueprint.plugin_settings
"""


def test_part_gets_the_settings_that_it_declares_and_so_does_its_saved_folder(tmp_path):
    entry = {"encoder": "cnn", "decoder": "mine", "layers": "3"}
    system = builders.system(systems([written(tmp_path, DECLARING)], custom=entry)["custom"])
    save_model(NetworkModel(system), "supervised", tmp_path / "model")
    loaded = load_system(tmp_path / "model", trust_code=True)
    assert loaded.generator.decoder.given == {"layers": 3, "gain": 0.5}


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [({"layers": "many"}, "layers: .*integer"), ({"layer": 2}, "layer: there is no")],
)
def test_bad_setting_of_a_part_is_refused_by_name(tmp_path, setting, complaint):
    with pytest.raises(CxrgenError, match=f"systems.custom.{complaint}"):
        systems(
            [written(tmp_path, DECLARING)], custom={"encoder": "cnn", "decoder": "mine", **setting}
        )


@pytest.mark.parametrize("body", ["class Mine: pass", "import absent_library\nclass Mine: pass"])
def test_method_that_cannot_be_loaded_is_named_only_if_a_system_has_it(tmp_path, body):
    file = written(tmp_path, f"PARTS = {{'method': {{'mine': {{'class': 'Mine'}}}}}}\n{body}")
    assert "no-arl" in systems([file])
    with pytest.raises(CxrgenError, match=r"mine\.py: the method 'mine' cannot be loaded"):
        systems([file], custom={"method": "mine"})


def test_model_that_is_a_dataclass_can_have_a_field_that_the_interface_gives_a_default():
    @dataclass
    class Sized(Model):
        image_size: int
        report: str

        def generate(self, studies):
            return []

    model = Sized(64, "Normal.")
    assert (model.image_size, model.reads_indication) == (64, None)
