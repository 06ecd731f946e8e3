"""Networks of each family, frozen and trained, from timm and from transformers."""

import json
import shutil
from dataclasses import replace

import builders
import hub_models
import numpy as np
import pandas as pd
import pytest
import timm
import torch
from torch.nn import functional

from cxrgen.errors import CxrgenError
from cxrgen.methods.features import FeatureCache
from cxrgen.models import backbones, hub_network
from cxrgen.models.backbone_names import REPACKAGED
from cxrgen.models.backbones import FrozenBackbone, TrainedStem, ViewStem
from cxrgen.models.parts import NetworkParts
from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.device import built_in_precision
from cxrgen.training.history import HISTORY
from cxrgen.training.pretrained import store_backbone
from cxrgen.training.weights import load_weights

pytestmark = pytest.mark.usefixtures("seeded_torch")
# For films of 64 pixels: the size that it reads, and its last map's channels and side.
TIMM = {
    "timm/resnet18": (64, 512, 2),
    "vit_tiny_patch16_224": (64, 192, 4),
    "deit_tiny_distilled_patch16_224": (224, 192, 14),
    "swin_tiny_patch4_window7_224": (224, 768, 7),
    "convit_tiny": (224, 192, 14),
}


def settings(name, **changes):
    return BackboneSettings(**{"name": str(name), "pretrained": False} | changes)


def stored(folder, name, **changes):
    frozen = settings(name, pretrained=True, frozen=True, **changes)
    store_backbone(frozen, folder / "stored.safetensors")
    backbone = FrozenBackbone(frozen)
    load_weights(backbone.network, folder / "stored.safetensors")
    return backbone


@pytest.mark.parametrize("name", TIMM)
def test_timm_network_gives_maps_frozen_or_trained(name):
    _, channels, side = TIMM[name]
    with torch.device("meta"):
        films = torch.empty(2, 2, 64, 64, dtype=torch.uint8)
        frozen = FrozenBackbone(settings(name, frozen=True, stages=1))
        assert frozen.stages(films[:, 0])[0].shape == (2, channels, side, side)
        stem = TrainedStem(settings(name))
        assert stem.maps(films).shape == (2, channels, side, side)
        assert stem.vector(films).shape == (2, stem.vector_size)
        assert ViewStem(settings(name)).maps(films).shape == (2, 2 * channels, side, side)


@torch.no_grad()
def test_frozen_swin_is_pooled_over_the_cells_of_the_film():
    backbone = FrozenBackbone(settings("swin_tiny_patch4_window7_224", frozen=True, stages=1))
    seen = []
    with backbone.network.register_forward_hook(lambda *call: seen.append(call[2][0])):
        pooled = backbone(builders.films(1)[:, :1])
    assert seen[0].shape == (1, 7, 7, 768)
    torch.testing.assert_close(pooled.flatten(), seen[0].mean(dim=(0, 1, 2)))


@pytest.mark.parametrize("name", ["test_resnet", "convit_tiny"])
def test_more_stages_than_a_network_has_are_refused(name):
    with torch.device("meta"), pytest.raises(CxrgenError, match="fewer"):
        FrozenBackbone(settings(name, frozen=True, stages=20))


@pytest.mark.parametrize("model_type", hub_models.VISION)
def test_transformers_model_reads_films_at_its_own_size_and_normalisation(tmp_path, model_type):
    folder, films = tmp_path / "hub", builders.films(2, 48)
    model, side = (
        hub_models.write_vision_model(folder, model_type),
        hub_models.VISION[model_type][1],
    )
    small = functional.interpolate(films[:, :1] / 255, 32, mode="bilinear", antialias=True)
    images = (small.expand(-1, 3, -1, -1) - hub_models.MEAN) / hub_models.STD
    if model_type == "vit_mae":
        model.config.mask_ratio = 0.0
    output = getattr(model, "vision_model", model)(pixel_values=images)
    wanted = output.last_hidden_state.detach()
    if wanted.dim() == 3:
        wanted = wanted[:, -(side**2) :]
        if model_type == "vit_mae":
            wanted = wanted[torch.arange(2)[:, None], output.ids_restore]
        wanted = wanted.transpose(1, 2).unflatten(2, (side, side))

    backbone = stored(tmp_path, folder, grid=side)
    found = (
        FeatureCache(tmp_path)(backbone, films.numpy()) if model_type == "vit" else backbone(films)
    )
    assert found.shape[2] == sum(backbone.network.feature_info.channels())
    np.testing.assert_allclose(found[:, 0, -wanted.shape[1] :], wanted, atol=1e-4)

    stem = TrainedStem(settings(folder))
    assert stem.vector(films).shape == (2, stem.vector_size)
    stem.maps(films).square().sum().backward()
    assert any(
        weight.grad is not None and weight.grad.any() for weight in stem.network.parameters()
    )


def test_model_folder_works_once_the_transformers_folder_is_gone(tmp_path):
    hub_models.write_vision_model(tmp_path / "hub", "vit")
    backbone = {"name": str(tmp_path / "hub"), "frozen": True, "grid": 2}
    parts = NetworkParts(encoder="transformer", decoder="transformer")
    system, films = builders.system(parts, generator={"backbone": backbone}), builders.films(3)
    history = pd.DataFrame({"epoch": [0], "metric": ["loss"], "value": [1.0], "kept": [True]})
    builders.save_system(system, history, tmp_path / "model")
    shutil.rmtree(tmp_path / "hub")
    hub_network.describe.cache_clear()
    loaded = builders.load_system(tmp_path / "model")
    torch.testing.assert_close(loaded.read(films), system.read(films))


def test_checkpoint_that_lacks_a_layer_is_an_error_and_not_a_random_start(tmp_path):
    model = hub_models.write_vision_model(tmp_path / "hub", "vit")
    model.config.num_hidden_layers = 3
    model.config.save_pretrained(tmp_path / "hub")
    with pytest.raises(CxrgenError, match="holds no"):
        stored(tmp_path, tmp_path / "hub")


@pytest.mark.parametrize("name", REPACKAGED)
def test_repackaged_encoder_is_built_at_its_own_size(name):
    with torch.device("meta"):
        backbone = FrozenBackbone(settings(name, frozen=True))
        last = backbone.stages(torch.empty(1, 64, 64, dtype=torch.uint8))[-1]
    assert last.shape[2:] == (14, 14)


def test_repackaged_encoder_takes_its_weights_out_of_the_larger_file(tmp_path, monkeypatch):
    name = "microsoft/BiomedVLP-BioViL-T"
    repackaged = replace(REPACKAGED[name], timm_id=builders.TINY_TIMM, size=32)
    monkeypatch.setitem(REPACKAGED, name, repackaged)
    network = timm.create_model(builders.TINY_TIMM, num_classes=0).eval()
    weights = {repackaged.prefix + key: weight for key, weight in network.state_dict().items()}
    torch.save(weights | {"projector.weight": torch.ones(1)}, tmp_path / "own.pt")
    films = builders.films(2)[:, 0]
    found = stored(tmp_path, name, weights=tmp_path / "own.pt").stages(films)[-1]
    torch.testing.assert_close(
        found, network.forward_features(films[:, None].repeat(1, 3, 1, 1) / 255)
    )


@pytest.mark.parametrize("has_bf16", [False, True])
def test_bf16_is_used_only_on_a_cpu_that_has_it_and_is_cached_apart(
    tmp_path, monkeypatch, has_bf16
):
    monkeypatch.setattr(backbones, "cpu_has_bf16", lambda: has_bf16)
    exact = FrozenBackbone(BackboneSettings(**builders.FROZEN))
    with built_in_precision("bf16"):
        half = FrozenBackbone(BackboneSettings(**builders.FROZEN))
    half.load_state_dict(exact.state_dict())
    cache, films = FeatureCache(tmp_path), builders.films(1).numpy()
    first, second = (torch.tensor(cache(backbone, films)).flatten() for backbone in (exact, half))
    assert cache.computed == (4 if has_bf16 else 2)
    assert torch.equal(first, second) != has_bf16
    assert functional.cosine_similarity(first, second, dim=0) > 0.99


@pytest.mark.parametrize("recorded", ["beside the method", "with the backbone", "nowhere"])
def test_loaded_model_computes_in_the_precision_that_its_folder_records(tmp_path, recorded):
    with built_in_precision("bf16"):
        system = builders.system()
        builders.save_system(system, pd.DataFrame(columns=list(HISTORY.columns)), tmp_path / "m")
    file = tmp_path / "m/model.json"
    description = json.loads(file.read_text())
    if recorded != "beside the method":  # The folder is of an earlier release.
        precision = {"cpu_precision": description.pop("cpu_precision")}
        if recorded == "with the backbone":
            description["architecture"]["generator"]["backbone"] |= precision
    file.write_text(json.dumps(description))
    with built_in_precision("bf16" if recorded == "nowhere" else "fp32"):
        stem = builders.load_system(tmp_path / "m").generator.encoder.stem
    assert stem.cpu_precision == ("fp32" if recorded == "nowhere" else "bf16")
