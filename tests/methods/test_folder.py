import json
import os
import shutil

import builders
import pandas as pd
import pytest
import torch
from builders import load_system, predict, save_system
from stages import changed, snapshot

from cxrgen.errors import CxrgenError
from cxrgen.runtime.store.entries import Entry
from cxrgen.training import weights

pytestmark = pytest.mark.usefixtures("seeded_torch")

HISTORY = pd.DataFrame({"epoch": [1], "metric": ["val_cider"], "value": [0.5], "kept": [True]})


def save(folder, **overlay):
    system = builders.system(**overlay)
    save_system(system, HISTORY, folder)
    return system


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("backbone", [builders.SMALL, builders.FROZEN], ids=["trained", "frozen"])
def test_moved_folder_gives_back_the_same_system_ready_to_predict(tmp_path, backbone):
    branch = {"backbone": backbone}
    saved = save(tmp_path / "model", mlc={**branch, "dropout": 0.5}, generator=branch)
    loaded = load_system((tmp_path / "model").rename(tmp_path / "moved"))
    assert not changed(snapshot(saved), loaded)
    films = builders.films(3)
    (reports, concepts), (expected_reports, expected) = (
        predict(loaded, films),
        predict(saved, films),
    )
    assert reports == expected_reports
    assert torch.equal(concepts, expected)
    alone, its_concepts = predict(loaded, films[1:2])
    assert alone == reports[1:2]
    torch.testing.assert_close(its_concepts, concepts[1:2])


def test_folder_does_not_name_the_file_that_a_backbone_started_from(tmp_path):
    backbone = {**builders.FROZEN, "pretrained": True, "weights": "private/own.pth"}
    save(tmp_path / "model", mlc={"backbone": backbone})
    assert "private" not in (tmp_path / "model/model.json").read_text()
    assert load_system(tmp_path / "model").architecture.mlc.backbone.name == builders.TINY_TIMM


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors", "vocabulary.parquet"])
@pytest.mark.parametrize("damage", ["missing", "empty", "cut"])
def test_damaged_file_is_named(folder, name, damage):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage != "missing":
        (folder / name).write_bytes(content[: len(content) // 2] if damage == "cut" else b"")
    with pytest.raises(CxrgenError, match=name):
        load_system(folder)


def test_weights_that_end_in_zeros_are_refused_though_their_length_is_right(folder):
    file = folder / "weights.safetensors"
    file.write_bytes(file.read_bytes()[:-4000] + bytes(4000))
    with pytest.raises(CxrgenError, match=r"weights\.safetensors is damaged.*checksum"):
        load_system(folder)


def test_weights_of_another_model_are_refused(folder, tmp_path):
    save(tmp_path / "other", generator={"size": 4})
    shutil.copy(tmp_path / "other/weights.safetensors", folder)
    with pytest.raises(CxrgenError, match="belongs to another model"):
        load_system(folder)


def test_newer_description_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text(json.dumps({"format_version": 99, "new": {}}))
    with pytest.raises(CxrgenError, match=r"model\.json has format version 99.*Upgrade"):
        load_system(folder)


def test_newer_weights_ask_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(weights, "FORMAT_VERSION", 99)
        save(tmp_path / "model", generator={"backbone": builders.FROZEN})
    with pytest.raises(CxrgenError, match=r"safetensors has format version 99.*Upgrade"):
        load_system(tmp_path / "model")


def test_folder_of_a_method_that_this_release_lacks_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text(json.dumps({"format_version": 2, "method": "future"}))
    with pytest.raises(CxrgenError, match=r"'future'.*Upgrade"):
        load_system(folder)


def test_weights_of_another_fit_of_the_same_shape_are_refused(folder, tmp_path):
    save(tmp_path / "other")
    shutil.copy(tmp_path / "other/weights.safetensors", folder)
    with pytest.raises(CxrgenError, match=r"weights\.safetensors .*belongs to another model"):
        load_system(folder)


def test_folder_without_checksums_is_held_to_its_provenance(folder, tmp_path):
    description = json.loads((folder / "model.json").read_text())
    del description["fit_checksums"]
    (folder / "model.json").write_text(json.dumps(description))
    Entry("fit_model", str(folder), 0, None, None, None, None, []).seal(folder)
    load_system(folder)
    save(tmp_path / "other")
    shutil.copy(tmp_path / "other/weights.safetensors", folder)
    with pytest.raises(CxrgenError, match="belongs to another model"):
        load_system(folder)


@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_weights_are_as_readable_as_the_umask_says(tmp_path, umask):
    earlier = os.umask(umask)
    try:
        weights.save_weights(torch.nn.Linear(1, 1), tmp_path / "weights.safetensors")
    finally:
        os.umask(earlier)
    assert (tmp_path / "weights.safetensors").stat().st_mode & 0o777 == 0o666 & ~umask


@pytest.mark.parametrize("damage", ["missing", "edited"])
def test_frozen_backbone_has_a_file_of_its_own_whose_damage_is_named(tmp_path, damage):
    save(tmp_path / "model", generator={"backbone": builders.FROZEN})
    (file,) = (tmp_path / "model").glob("backbone-*.safetensors")
    assert file.stat().st_size > (tmp_path / "model/weights.safetensors").stat().st_size
    file.write_bytes(file.read_bytes()[:-4] + b"edit")
    if damage == "missing":
        file.unlink()
    with pytest.raises(CxrgenError, match=f"{file.name} is damaged"):
        load_system(tmp_path / "model")
