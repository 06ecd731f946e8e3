import builders
import numpy as np
import pytest
import torch

from cxrgen.methods.features import FeatureCache, compute_features
from cxrgen.models.backbones import FrozenBackbone
from cxrgen.models.settings import BackboneSettings


def backbone(seed=0, **settings):
    torch.manual_seed(seed)
    return FrozenBackbone(BackboneSettings(**builders.FROZEN | settings))


@pytest.fixture
def films(seeded_torch):
    return builders.films(6, 64).numpy()


def cached(folder, network, films):
    """How many films the network read, once the features are shown to be right."""
    cache = FeatureCache(folder)
    np.testing.assert_allclose(cache(network, films), compute_features(network, films), atol=1e-5)
    return cache.computed


def test_only_films_that_have_not_been_seen_are_computed(tmp_path, films):
    assert cached(tmp_path, backbone(), films[:4]) == 8
    assert cached(tmp_path, backbone(), films[::-1].copy()) == 4
    assert cached(tmp_path, backbone(), films[:, :1]) == 0


def test_film_that_stands_for_both_views_is_computed_once(tmp_path, films):
    assert cached(tmp_path, backbone(), films[:, [0, 0]]) == 6


def test_another_pooling_computes_nothing_unless_its_grid_is_finer_than_4(tmp_path, films):
    poolings = [(2, 1), (3, 4), (1, 2), (4, 3), (2, 5)]
    counts = [cached(tmp_path, backbone(stages=s, grid=g), films) for s, g in poolings]
    assert counts == [12, 0, 0, 0, 12]


def test_other_weights_under_the_same_name_share_nothing(tmp_path, films):
    assert [cached(tmp_path, backbone(seed), films) for seed in (0, 1)] == [12, 12]


def test_damaged_file_is_computed_again(tmp_path, films):
    cached(tmp_path, backbone(), films)
    file = next(tmp_path.rglob("*.npz"))
    file.write_bytes(file.read_bytes()[:500] + bytes(100) + file.read_bytes()[600:])
    assert cached(tmp_path, backbone(), films) == 1


def test_features_do_not_depend_on_what_was_cached_before(tmp_path, films):
    FeatureCache(tmp_path / "warm")(backbone(), films[3:4, :1])
    warm, cold = (FeatureCache(tmp_path / name)(backbone(), films) for name in ("warm", "cold"))
    assert np.array_equal(warm, cold)
