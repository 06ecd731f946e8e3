import numpy as np
import pytest
import timm
import torch
from builders import TINY_TIMM
from PIL import Image
from safetensors.torch import load_file

from cxrgen.runtime.shards import open_array

pytestmark = pytest.mark.xdist_group("workflow")


def test_pack_films_puts_each_studys_frontal_then_lateral_in_its_row(tiny):
    packed = open_array(tiny.through("pack_films").cohort / "images/films.index")[:]
    samples, truth = tiny.cohort_table("samples"), tiny.truth()
    assert (packed.shape, packed.dtype) == ((len(samples), 2, 32, 32), np.uint8)
    for study in samples.itertuples():
        for channel, view in enumerate(("frontal", "lateral")):
            name = min(truth.loc[study.study_id, f"{view}_images"])
            with Image.open(tiny.source / f"drawn/images/{name}.png") as film:
                assert np.array_equal(packed[study.image_row, channel], film)


def test_export_films_writes_an_array_that_numpy_reads(tiny):
    images = tiny.through("export_films").cohort / "images"
    indexed = open_array(images / "films.index")[:]
    np.testing.assert_array_equal(np.load(images / "films.npy"), indexed, strict=True)


def test_fetch_backbone_stores_the_weights_of_the_users_file(tiny):
    stored = load_file(tiny.through("fetch_backbone").folder / tiny.steps["fetch_backbone"][0])
    given = load_file(tiny.folder / "own.safetensors")
    assert set(given) - set(stored) == {"fc.weight", "fc.bias"}
    assert all(torch.equal(weight, given[name]) for name, weight in stored.items())


def test_cache_features_pools_the_last_two_stages_of_each_view(tiny):
    features = open_array(tiny.through("cache_features").folder / tiny.steps["cache_features"][0])[
        :
    ]
    network = timm.create_model(TINY_TIMM).eval()
    network.load_state_dict(load_file(tiny.folder / "own.safetensors"))
    mean, std = (np.reshape(network.pretrained_cfg[key], (3, 1, 1)) for key in ("mean", "std"))
    films = open_array(tiny.cohort / "images/films.index")[:]
    for view in range(2):
        images = torch.tensor((films[:, view, None] / 255 - mean) / std, dtype=torch.float32)
        with torch.no_grad():
            stages = network.forward_intermediates(images, intermediates_only=True)[-2:]
        expected = torch.cat([maps.mean(dim=(2, 3)) for maps in stages], dim=1)
        np.testing.assert_allclose(features[:, view, :, 0, 0], expected, rtol=1e-3, atol=1e-5)
