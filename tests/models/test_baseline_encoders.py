import builders
import numpy as np
import pytest
import torch
from equations import array, linear, sigmoid

from cxrgen.models.backbones import FrozenBackbone
from cxrgen.models.baselines import MultiViewEncoder, TaggingEncoder
from cxrgen.models.cnn_encoder import CnnEncoder, PerViewEncoder
from cxrgen.models.settings import BackboneSettings

pytestmark = pytest.mark.usefixtures("seeded_torch")

NO_CONCEPTS = torch.empty(3, 0)
GRIDDED = {**builders.FROZEN, "grid": 2}


def build(kind, **settings):
    """With batch norm that has seen such films, so that studies and views differ clearly."""
    encoder, films = kind(builders.blueprint(**settings)), builders.films(3)
    backbone = BackboneSettings(**settings.get("backbone", builders.SMALL))
    images = FrozenBackbone(backbone)(builders.films(3, 64)) if backbone.frozen else films
    for layer in encoder.modules():
        if isinstance(layer, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
            layer.momentum = 1
    encoder(images, NO_CONCEPTS)
    return encoder.eval(), images


def cross_entropy(probabilities, labels):
    return -np.log(np.where(labels, probabilities, 1 - probabilities)).sum()


@pytest.mark.parametrize("backbone", [builders.SMALL, GRIDDED], ids=["trained", "frozen"])
def test_cnn_has_a_region_for_each_cell_and_tells_the_views_apart(backbone):
    encoder, images = build(CnnEncoder, backbone=backbone)
    encoding = encoder(images, NO_CONCEPTS)
    assert encoding.regions.shape == (3, 4, 4)
    assert not torch.allclose(encoding.regions[:, 0], encoding.regions[:, 1])
    assert not torch.allclose(encoder(images.flip(1), NO_CONCEPTS).visual, encoding.visual)


@pytest.mark.parametrize("backbone", [builders.SMALL, GRIDDED], ids=["trained", "frozen"])
def test_hrgr_averages_what_one_network_makes_of_each_view(backbone):
    encoder, images = build(PerViewEncoder, backbone=backbone)
    frontal, lateral, both = (
        encoder(images[:, views], NO_CONCEPTS) for views in ([0, 0], [1, 1], [0, 1])
    )
    assert not torch.allclose(frontal.visual, lateral.visual, atol=0.01)
    torch.testing.assert_close(both.visual, (frontal.visual + lateral.visual) / 2)
    torch.testing.assert_close(both.regions, (frontal.regions + lateral.regions) / 2)


def test_coatt_learns_its_tags_through_the_backbone_that_gives_its_regions():
    (encoder, films), labels = build(TaggingEncoder), builders.concepts(3).round()
    encoding = encoder(films, NO_CONCEPTS)
    tags = np.array([sigmoid(linear(encoder.to_tags, row)) for row in array(encoding.visual)])
    np.testing.assert_allclose(array(encoding.mesh), tags, atol=1e-6)
    loss = encoder.losses(encoding, labels)["concept"]
    assert loss.item() == pytest.approx(cross_entropy(tags, array(labels)[:, -3:]) / 3, rel=1e-5)
    loss.backward()
    assert next(encoder.trained_backbone().parameters()).grad.any()


def test_mvh_predicts_from_each_view_alone_and_pays_for_their_disagreement():
    (encoder, films), labels = build(MultiViewEncoder), builders.concepts(3).round()
    alone = [encoder(films[:, [view, view]], NO_CONCEPTS) for view in (0, 1)]
    frontal, lateral = (
        np.array([sigmoid(linear(encoder.to_concepts, row)) for row in array(one.visual)])
        for one in alone
    )
    encoding = encoder(films, NO_CONCEPTS)
    losses = {name: loss.item() for name, loss in encoder.losses(encoding, labels).items()}
    expected = {
        "concept": sum(cross_entropy(view, array(labels)) for view in (frontal, lateral)) / 6,
        "disagreement": ((frontal - lateral) ** 2).sum() / 3,
    }
    assert losses == pytest.approx(expected, rel=1e-4)
    assert losses["disagreement"] > 0.001
    np.testing.assert_allclose(array(encoding.mesh), (frontal + lateral)[:, -3:] / 2, atol=1e-5)
    views = torch.stack([one.regions[:, 0] for one in alone], dim=1)
    torch.testing.assert_close(encoding.regions, views)
