import numpy as np
import pictures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from cxrgen.images.radiographs import read_radiograph, trimmed_radiograph
from cxrgen.images.screening.borders import film_box

SEEDS, VIEWS = st.integers(0, 10**6), st.sampled_from(list(pictures.DRAW))
SHADES = st.sampled_from([0, 90, 128, 255])


def inside(pixels, lossy=False):
    left, top, right, bottom = film_box(pixels, lossy)
    return pixels[top:bottom, left:right]


@given(SEEDS, VIEWS, st.sampled_from([24, 32, 96]))
def test_film_without_bars_keeps_its_pixels(seed, view, size):
    assert film_box(pictures.phantom(seed, view, size), lossy=False) == (0, 0, size, size)


@given(SEEDS, VIEWS, SHADES, st.integers(2, 70), st.sampled_from([(1, 0), (0, 1), (1, 1)]))
def test_bars_and_borders_are_cut_exactly(seed, view, shade, width, axes):
    film = pictures.phantom(seed, view)
    barred = np.pad(film, [(width * is_barred,) * 2 for is_barred in axes], constant_values=shade)
    np.testing.assert_array_equal(inside(barred), film)


def test_single_bar_and_a_border_round_it_are_cut():
    film = pictures.phantom(0)
    barred = np.pad(np.pad(film, ((0, 20), (0, 0))), 5, constant_values=255)
    np.testing.assert_array_equal(inside(barred), film)


def test_black_air_beside_the_body_stays_and_is_told_from_a_black_bar():
    film = pictures.phantom(0, "lateral", 128)
    film[film < 45] = 0
    assert not film[:, [0, -1]].any()
    np.testing.assert_array_equal(inside(film), film)
    np.testing.assert_array_equal(inside(np.pad(film, 15)), film)


@pytest.mark.parametrize("shade", [0, 128, 255])
@pytest.mark.parametrize(("size", "width"), [(128, 3), (128, 21), (600, 45)])
def test_border_is_found_after_jpeg(tmp_path, shade, size, width):
    film = Image.fromarray(pictures.phantom(1, size=size))
    ImageOps.expand(film, width, shade).save(path := tmp_path / "film.jpg", quality=80)
    assert trimmed_radiograph(path, 32).grey.size == (size, size)
    film.save(tmp_path / "film.png")
    plain = read_radiograph(tmp_path / "film.png", 32)
    np.testing.assert_allclose(read_radiograph(path, 32), plain, atol=4)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 4), SEEDS, st.booleans())
def test_any_picture_leaves_something(height, width, shades, seed, lossy):
    pixels = 80 * np.random.default_rng(seed).integers(shades, size=(height, width), dtype=np.uint8)
    assert inside(np.pad(pixels, seed % 20), lossy).size
