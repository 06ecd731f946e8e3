import shutil

import builders
import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from cxrgen.images.packing import PixelCache, pack_films
from cxrgen.methods.features import FeatureCache, adopt_features, compute_features
from cxrgen.models.backbones import FrozenBackbone
from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.device import built_in_precision
from cxrgen.runtime.shards import open_array
from cxrgen.training.weights import save_weights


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


def test_another_pooling_computes_nothing_on_a_grid_of_1_2_or_4(tmp_path, films):
    poolings = [(2, 1), (3, 4), (1, 2), (4, 1), (2, 5)]
    counts = [cached(tmp_path, backbone(stages=s, grid=g), films) for s, g in poolings]
    assert counts == [12, 0, 0, 0, 12]


def test_other_weights_under_the_same_name_share_nothing(tmp_path, films):
    assert [cached(tmp_path, backbone(seed), films) for seed in (0, 1)] == [12, 12]


def test_damaged_row_is_computed_again(tmp_path, films):
    cached(tmp_path, backbone(), films)
    file = next(tmp_path.rglob("*grid1.rows"))
    file.write_bytes(b"damage" + file.read_bytes()[6:])
    assert cached(tmp_path, backbone(), films) == 1


def test_features_do_not_depend_on_what_was_cached_before(tmp_path, films):
    FeatureCache(tmp_path / "warm")(backbone(), films[3:4, :1])
    warm, cold = (FeatureCache(tmp_path / name)(backbone(), films) for name in ("warm", "cold"))
    assert np.array_equal(warm, cold)


@pytest.fixture
def packed(tmp_path, films):
    """The index of the films. The weights of `backbone()` lie beside it."""
    paths = np.array([f"{tmp_path}/{number}.png" for number in range(12)]).reshape(6, 2)
    for path, film in zip(paths.ravel(), films.reshape(12, 64, 64), strict=True):
        Image.fromarray(film).save(path)
    table = pd.DataFrame(paths, columns=["frontal", "lateral"]).reset_index(names="image_row")
    pack_films(table, 64, PixelCache(tmp_path / "cache"), tmp_path / "films.index")
    save_weights(backbone().network, tmp_path / "weights")
    return open_array(tmp_path / "films.index")


@pytest.mark.parametrize(("views", "precision"), [(1, "fp32"), (2, "bf16")])
def test_deleted_cache_gives_the_same_features_and_draws_no_random_number(
    tmp_path, packed, views, precision
):
    with built_in_precision(precision):
        index = FeatureCache(packed.cache).index(backbone(), tmp_path / "weights", packed, views)
    index.write(tmp_path / "features.index")
    expected, state = index[:], torch.get_rng_state()
    assert expected.shape[:2] == (6, views)
    shutil.rmtree(packed.cache)
    features = open_array(tmp_path / "features.index")
    assert np.array_equal(features[[4, 1]], expected[[4, 1]])
    assert np.array_equal(features[:], expected)
    assert torch.equal(torch.get_rng_state(), state)


def test_adopted_features_serve_only_their_own_weights_and_pooling(tmp_path, packed):
    def computed(network):
        cache = FeatureCache(packed.cache)
        return cache.index(network, tmp_path / "weights", packed, 2)[:], cache.computed

    old = compute_features(backbone(), packed[:])
    adopt_features(old, packed, backbone().settings, tmp_path / "weights", "fp32")
    with built_in_precision("bf16"):
        features, count = computed(backbone())
    assert (count, np.array_equal(features, old)) == (0, True)
    assert [computed(other)[1] for other in (backbone(seed=1), backbone(stages=1))] == [12, 12]
