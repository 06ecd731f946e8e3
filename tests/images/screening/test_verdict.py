import io
import tarfile
from pathlib import Path

import numpy as np
import pictures
import pytest
from dicoms import write_dicom
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from cxrgen.images.radiographs import Radiograph, trimmed_radiograph
from cxrgen.images.screening.verdict import Verdict, judge

SEEDS, VIEWS = st.integers(0, 10**6), st.sampled_from(list(pictures.DRAW))


def judged(picture):
    return judge(Path(), Radiograph(picture.convert("L"), picture, "PNG"))


@given(SEEDS, VIEWS, st.sampled_from([24, 32, 64, 150]))
def test_phantom_is_taken_as_its_view(seed, view, size):
    assert judged(Image.fromarray(pictures.phantom(seed, view, size))) == Verdict(view=view)


@pytest.mark.parametrize(
    ("draw", "reason"),
    [
        (pictures.noise, "like noise"),
        (pictures.fog, "blank"),
        (pictures.letter, "page of text"),
        (pictures.landscape, "colour picture"),
        (pictures.grey_landscape, "chest radiograph"),
        (pictures.blobs, "chest radiograph"),
        (pictures.chest_ct, "chest radiograph"),
    ],
)
def test_other_picture_is_refused_with_its_reason(tmp_path, draw, reason):
    for seed in range(5):
        draw(np.random.default_rng(seed)).save(path := tmp_path / "picture.png")
        assert reason in judge(path, trimmed_radiograph(path, None)).refusal


def test_tinted_film_is_no_colour_picture():
    film = ImageOps.colorize(Image.fromarray(pictures.phantom(0)), "navy", "lightcyan")
    assert judged(film) == Verdict(view="frontal")


@pytest.mark.parametrize(("modality", "words"), [("CT", "a CT slice"), ("MR", "MR"), ("DX", "")])
def test_header_of_a_slice_outweighs_its_pixels(tmp_path, modality, words):
    path = write_dicom(tmp_path / "film", pictures.phantom(0), 8, Modality=modality)
    refusal = judge(path, trimmed_radiograph(path, None)).refusal
    assert (words in refusal, bool(refusal)) == (True, bool(words))


@given(SEEDS, VIEWS, st.sampled_from([0, 90, 180, 270]), st.booleans())
def test_turn_and_inversion_are_named(seed, view, degrees, inverted):
    film = Image.fromarray(pictures.phantom(seed, view)).rotate(degrees)
    turn = {90: "a quarter turn anticlockwise", 180: "upside down", 270: "a quarter turn clockwise"}
    faults = [f"rotated ({turn[degrees]})"] if degrees else []
    faults += ["inverted (dark bones and white lungs)"] * inverted
    assert judged(ImageOps.invert(film) if inverted else film) == Verdict("", view, tuple(faults))


def test_slanted_film_is_called_rotated():
    film = Image.fromarray(pictures.phantom(0, size=128)).rotate(35)
    assert judged(film).faults == ("rotated (at a slant)",)


def test_real_films_from_another_hospital_are_taken(real_data):
    with tarfile.open(real_data / "nih/films-224.tgz") as archive:
        files = [archive.extractfile(own).read() for own in archive if own.name.endswith(".jpg")]
    refused = [bool(judged(Image.open(io.BytesIO(file))).refusal) for file in files]
    assert len(refused) > 400
    assert np.mean(refused) <= 0.02
