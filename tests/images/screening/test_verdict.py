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

from cxrgen.images.correction import UNCHANGED, Correction
from cxrgen.images.radiographs import Radiograph, trimmed_radiograph
from cxrgen.images.screening.recognizer import POSES
from cxrgen.images.screening.verdict import FilmVerdict, judge

SEEDS, VIEWS = st.integers(0, 10**6), st.sampled_from(list(pictures.DRAW))


def judged(picture):
    return judge(Path(), Radiograph(picture.convert("L"), picture, "PNG"))


@given(SEEDS, VIEWS, st.sampled_from([24, 32, 64, 150]))
def test_phantom_is_taken_as_its_view(seed, view, size):
    assert judged(Image.fromarray(pictures.phantom(seed, view, size))) == FilmVerdict(view=view)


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
    assert judged(film) == FilmVerdict(view="frontal")


@pytest.mark.parametrize(("modality", "words"), [("CT", "a CT slice"), ("MR", "MR"), ("DX", "")])
def test_header_of_a_slice_outweighs_its_pixels(tmp_path, modality, words):
    path = write_dicom(tmp_path / "film", pictures.phantom(0), 8, Modality=modality)
    refusal = judge(path, trimmed_radiograph(path, None)).refusal
    assert (words in refusal, bool(refusal)) == (True, bool(words))


@given(SEEDS, VIEWS, st.sampled_from(POSES), st.booleans())
def test_altered_film_is_restored_or_refused(seed, view, pose, mirror):
    film = Image.fromarray(pictures.phantom(seed, view))
    altered = pose._replace(mirror=mirror and bool(pose.turns)).apply(film)
    verdict = judged(altered)
    assert verdict.refusal or verdict.correction.apply(altered) == film


def test_slanted_film_is_refused():
    film = Image.fromarray(pictures.phantom(0, size=128)).rotate(35)
    assert judged(film).refusal == "it lies at a slant"


@pytest.mark.parametrize(("view", "refusal"), [("frontal", "mirrored or shows"), ("lateral", "")])
def test_upright_film_is_never_mirrored_back(view, refusal):
    verdict = judged(ImageOps.mirror(Image.fromarray(pictures.phantom(0, view))))
    assert (refusal in verdict.refusal, bool(verdict.refusal)) == (True, bool(refusal))
    assert verdict.correction == UNCHANGED


def test_real_films_from_another_hospital_are_taken_and_set_upright(real_data):
    with tarfile.open(real_data / "nih/films-224.tgz") as archive:
        files = [
            archive.extractfile(member).read() for member in archive if member.name.endswith(".jpg")
        ]
    films = [Image.open(io.BytesIO(file)) for file in files]
    assert len(films) > 400
    assert np.mean([bool(judged(film).refusal) for film in films]) <= 0.02
    for change in (Correction(2), Correction(2, mirror=True)):
        verdicts = [judged(change.apply(film)) for film in films[:200]]
        restored = [verdict.correction == change for verdict in verdicts if not verdict.refusal]
        assert len(restored) >= 160
        assert np.mean(restored) >= 0.985
