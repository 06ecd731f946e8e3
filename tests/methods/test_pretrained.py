import builders
import pytest
import timm
import torch
from safetensors.torch import load_file

from cxrgen.errors import CxrgenError
from cxrgen.models.settings import BackboneSettings
from cxrgen.training.pretrained import store_backbone

frozen_or_not = pytest.mark.parametrize("frozen", [False, True], ids=["trained", "frozen"])


def store(folder, name=builders.TINY_TIMM, **settings):
    store_backbone(BackboneSettings(name=name, **settings), folder / "stored.safetensors")
    return load_file(folder / "stored.safetensors")


@frozen_or_not
@pytest.mark.parametrize("suffix", [".pth", ".safetensors"])
def test_users_weights_are_stored_less_the_classifier(tmp_path, frozen, suffix):
    given = load_file(builders.write_timm_weights(tmp_path / "expected.safetensors"))
    path = builders.write_timm_weights(tmp_path / f"own{suffix}")
    expected = {name: weight for name, weight in given.items() if not name.startswith("fc.")}
    torch.testing.assert_close(store(tmp_path, weights=path, frozen=frozen), expected)


@frozen_or_not
def test_file_of_another_network_is_an_error_and_not_a_random_start(tmp_path, frozen):
    path = builders.write_timm_weights(tmp_path / "own.safetensors", "test_vit")
    with pytest.raises(CxrgenError, match=r"could not be loaded from .*own\.safetensors"):
        store(tmp_path, weights=path, frozen=frozen)


@frozen_or_not
@pytest.mark.parametrize("prefix", ["", "backbone."])
def test_file_that_lacks_some_weights_is_an_error(tmp_path, frozen, prefix):
    given = torch.load(builders.write_timm_weights(tmp_path / "own.pth"))
    del given["conv1.0.weight"]
    torch.save({prefix + name: weight for name, weight in given.items()}, tmp_path / "own.pth")
    with pytest.raises(CxrgenError, match=r"could not be loaded from .*own\.pth"):
        store(tmp_path, weights=tmp_path / "own.pth", frozen=frozen)


def test_damaged_file_is_named(tmp_path):
    (tmp_path / "own.pth").write_text("<html>")
    with pytest.raises(CxrgenError, match=r"own\.pth"):
        store(tmp_path, weights=tmp_path / "own.pth")


def test_hub_out_of_reach_is_an_error_that_gives_the_way_out(tmp_path, monkeypatch):
    def unreachable(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr(timm, "create_model", unreachable)
    with pytest.raises(CxrgenError, match=r"hub\. Set the backbone's `weights`.*no route"):
        store(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_random_start_is_the_same_every_time(tmp_path):
    first, second = (store(tmp_path / name, **builders.SMALL) for name in "ab")
    torch.testing.assert_close(first, second, atol=0, rtol=0)
