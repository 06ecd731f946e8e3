import builders
import pytest
import torch

from cxrgen.errors import CxrgenError
from cxrgen.models.backbones import FrozenBackbone, create_network
from cxrgen.models.hou.two_branch_encoder import TwoBranchEncoder
from cxrgen.models.settings import BackboneSettings

pytestmark = pytest.mark.usefixtures("seeded_torch")


def test_encoder_gives_a_vector_of_twice_the_size_and_hands_on_the_concepts():
    concepts = builders.concepts(2)
    encoding = TwoBranchEncoder(builders.blueprint(size=6))(builders.films(2), concepts)
    assert encoding.visual.shape == (2, 12)
    assert torch.equal(encoding.observations, concepts[:, :14])
    assert torch.equal(encoding.mesh, concepts[:, 14:])


@pytest.mark.parametrize("view", [0, 1])
def test_each_view_reaches_the_visual_vector_of_its_own_study_alone(view):
    encoder = TwoBranchEncoder(builders.blueprint(size=16)).eval()
    films, concepts = builders.films(2), builders.concepts(2)
    before = encoder(films, concepts).visual
    films[0, view] = 0
    after = encoder(films, concepts).visual
    assert (before != after).any(dim=1).tolist() == [True, False]


def test_adapters_at_both_ends_are_convolution_batch_norm_and_relu():
    encoder = TwoBranchEncoder(builders.blueprint(size=6))
    for adapter, channels in ((encoder.stem.adapter, (2, 3)), (encoder.adapter, (64, 12))):
        assert [type(layer).__name__ for layer in adapter] == ["Conv2d", "BatchNorm2d", "ReLU"]
        assert (adapter[0].in_channels, adapter[0].out_channels) == channels


def test_frozen_backbone_reads_each_view_alone_and_takes_no_gradient():
    backbone, films = FrozenBackbone(BackboneSettings(**builders.FROZEN)), builders.films(3)
    features = backbone(films)
    assert not features.requires_grad
    assert not torch.allclose(features[:, 0], features[:, 1])
    torch.testing.assert_close(backbone(films.flip(1)), features.flip(1))


@pytest.mark.parametrize(("stages", "grid"), [(1, 1), (2, 2)])
def test_cached_features_fit_the_encoder_for_any_stages_and_grid(stages, grid):
    settings = {**builders.FROZEN, "stages": stages, "grid": grid}
    features = FrozenBackbone(BackboneSettings(**settings))(builders.films(3, size=64))
    assert features.shape[-2:] == (grid, grid)
    encoder = TwoBranchEncoder(builders.blueprint(backbone=settings))
    assert encoder(features, builders.concepts(3)).visual.shape == (3, 8)


def test_unknown_backbone_is_refused_by_name():
    with pytest.raises(CxrgenError, match="'resnet19'"):
        create_network(BackboneSettings(name="resnet19", pretrained=False))


@pytest.mark.parametrize("size", [32, 50])
def test_frozen_vision_transformer_reads_one_film_of_any_size(size):
    settings = BackboneSettings(name="vit_tiny_patch16_224", frozen=True, stages=1, grid=2)
    films = torch.zeros(3, 1, size, size, dtype=torch.uint8)
    assert FrozenBackbone(settings)(films).shape == (3, 1, 192, 2, 2)
