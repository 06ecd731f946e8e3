"""A system's jobs get the settings that its parts declare, and no others."""

import json
from pathlib import Path

import builders
import pandas as pd
import pytest
from plans import DEFAULTS, systems

from cxrgen import bundle
from cxrgen.errors import CxrgenError
from cxrgen.models.part_settings import CoAttSettings, PartSettings, R2GenSettings, joined
from cxrgen.models.parts import NetworkParts, loss_terms
from cxrgen.runtime.code import key_code
from cxrgen.training.history import HISTORY

SYSTEMS = {name: system for name, system in systems().items() if name in DEFAULTS["systems"]}
HRGR = {"hrgr-generation", "hrg"}
HIERARCHICAL = {"no-arl", "coatt", "mvh", "nlgr", *HRGR}
NETWORKS = [name for name, system in SYSTEMS.items() if system.method_name == "supervised"]


def changed(before, after):
    return {name for name in before if before[name].as_parameter() != after[name].as_parameter()}


@pytest.mark.parametrize(
    ("generator", "readers"),
    [
        ({"coatt_tags": 3}, {"coatt"}),
        ({"lrcn_image_layer": 1}, {"lrcn"}),
        ({"hrgr_layers": 1}, HRGR),
        ({"stop_threshold": 0.9}, HIERARCHICAL),
        ({"transformer": {"memory_slots": 1}}, {"r2gen"}),
        ({"transformer": {"heads": 1}}, {"transformer", "r2gen"}),
        ({"transformer": {"dropout": 0}}, {"transformer", "r2gen", "gpt2"}),
        ({"language_model": {"frozen_layers": 1}}, {"gpt2"}),
        ({"training": {"loss_weights": {"concept": 2}}}, {"coatt", "mvh"}),
        ({"max_words": 9}, set(NETWORKS)),
    ],
)
def test_setting_reaches_only_the_systems_that_read_it(generator, readers):
    assert changed(SYSTEMS, systems(cohorts={"demo": {"generator": generator}})) == readers


def test_each_reward_keeps_only_its_settings():
    kept = {
        name: set(SYSTEMS[name].settings.model_extra)
        for name in ("full-arl", "nlgr-ccr", "hrgr-agent", "arl-plus", "ccr-plus")
    }
    assert kept == {
        "full-arl": {"fluency_weight"},
        "nlgr-ccr": {"clinical_weight", "baseline_decay"},
        "hrgr-agent": {"discount", "greedy_baseline"},
        "arl-plus": {"fluency_weight", "class_balance", "discriminator_epochs"},
        "ccr-plus": {"clinical_weight"},
    }


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"lrcn": {"generator": {"coatt_tags": 0}}}, r"lrcn\.generator\.coatt_tags: Input should"),
        ({"lrcn": {"generator": {"coat_tags": 1}}}, r"generator\.coat_tags: there is no such"),
        ({"lrcn": {"generator": {"training": {"loss_weights": {"stops": 1}}}}}, "stops.*choose"),
        ({"ccr-plus": {"fluency_weight": 2}}, r"ccr-plus\.fluency_weight: Input should"),
        ({"ccr-plus": {"fluency": 1}}, r"ccr-plus\.fluency: there is no such setting"),
        ({"ccr-plus": {"reward": "cider"}}, "choose from adversarial, cider-clinical "),
    ],
)
def test_setting_is_validated_even_where_no_part_reads_it(entries, message):
    with pytest.raises(CxrgenError, match=message):
        systems(systems=entries)


def test_plugins_decoder_keeps_every_setting():
    overlay = {
        "plugins": [Path(bundle.ROOT, "examples/gru_plugin.py")],
        "systems": {"gru": {"encoder": "cnn", "decoder": "gru", "generator": {"coatt_tags": 3}}},
    }
    settings = builders.system(systems(**overlay)["gru"].settings).architecture.generator
    assert (settings.coatt_tags, settings.transformer.memory_slots) == (10, 3)
    assert systems(**overlay)["gru"].as_parameter()["settings"]["generator"]["coatt_tags"] == 3


def test_part_cannot_read_a_setting_that_its_line_does_not_declare():
    settings = SYSTEMS["transformer"].settings.generator
    assert not hasattr(settings, "coatt_tags")
    for undeclared in (CoAttSettings, R2GenSettings):
        with pytest.raises(TypeError, match="must declare it"):
            undeclared.within(settings)


def test_two_parts_cannot_give_one_setting_two_defaults():
    class Rival(PartSettings):
        coatt_tags: int = 11

    with pytest.raises(TypeError, match="coatt_tags"):
        joined(CoAttSettings, Rival)


@pytest.mark.parametrize("name", sorted(set(NETWORKS) - {"gpt2"}))
def test_lines_list_exactly_the_loss_terms_of_their_parts(name):
    parts = SYSTEMS[name].settings
    generator, batch = builders.system(parts).generator, builders.batch([[[3, 4]], [[5]]])
    encoding = generator.encode(batch.images, batch.concepts)
    terms = generator.decoder.losses(encoding, batch.reports)
    terms |= generator.encoder.losses(encoding, batch.labels)
    assert set(terms) == set(loss_terms(parts.parts))


def test_folder_that_holds_the_settings_of_every_part_still_loads(tmp_path):
    system, folder = builders.system(NetworkParts(encoder="cnn", decoder="lrcn")), tmp_path / "m"
    builders.save_system(system, pd.DataFrame(columns=list(HISTORY.columns)), folder)
    description = json.loads((folder / "model.json").read_text())
    assert "coatt_tags" not in description["architecture"]["generator"]
    everything = builders.tiny_settings().generator.model_dump(mode="json", exclude={"training"})
    description["architecture"]["generator"] = everything
    (folder / "model.json").write_text(json.dumps(description))
    assert builders.load_system(folder).architecture == system.architecture


def test_key_holds_the_code_of_no_part_that_the_system_lacks():
    def modules(name):
        return set(key_code(bundle.SCRIPTS / "fit_model.py", SYSTEMS[name].locations).modules)

    of_others = {"cxrgen.models.hou.mlc", "cxrgen.models.transformer.pieces"}
    assert of_others <= modules("no-arl") | modules("gpt2")
    assert not of_others & modules("cnn-rnn")
