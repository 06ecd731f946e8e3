import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import cxrgen
from cxrgen.cohorts.schemas import SELECTED
from cxrgen.cohorts.selection import select_studies
from cxrgen.cohorts.settings import SelectionSettings
from cxrgen.images.bad_input import Limit
from cxrgen.images.correction import UNCHANGED
from cxrgen.images.film_check import FilmCheck, placement_notes, with_placed_films
from cxrgen.images.packing import PixelCache
from cxrgen.images.radiographs import read_radiograph
from cxrgen.images.screening.recognizer import POSES
from cxrgen.images.study_films import read_study
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import sample_findings

VIEWS = ("frontal", "lateral")


def phantom(seed=0):
    rng = np.random.default_rng(seed)
    findings = sample_findings(rng)
    anatomy = sample_anatomy(findings, rng)
    return [Image.fromarray(f(findings, anatomy, 96, rng)) for f in (draw_frontal, draw_lateral)]


def slanted(film):
    return film.rotate(25, Image.Resampling.BILINEAR)


def save(folder, studies):
    """A study's first two films are given as frontal and lateral, and a third as frontal."""
    rows = []
    for study, films in studies.items():
        for place, film in enumerate(films):
            film.save(path := folder / f"{study}{place}.png")
            rows.append((study, path.stem, str(path), VIEWS[place % 2], False))
    return pd.DataFrame(rows, columns=["study_id", "image_id", "path", "view", "decoded"])


def cohort(folder, studies, listed=None, **chosen):
    """The funnel's last step, the check and the packed films."""
    views, ids = save(folder, studies), pd.DataFrame({"study_id": list(studies)})
    check = FilmCheck(views, Limit(1, "limit"), 1, keep_whole=listed is not None)
    selection = select_studies(
        ids.assign(patient_id=list(studies), findings="Clear.", impression="", indication=""),
        views,
        ids.assign(**dict.fromkeys(OBSERVATIONS, 0)),
        ids.assign(mesh=[[] for _ in studies]),
        SelectionSettings(min_sentences=1, require_labels=False, max_normal_share=1, **chosen),
        listed,
        check.find_broken,
        find_misplaced=check.find_misplaced,
    )
    SELECTED.write(with_placed_films(selection.selected, check.placements), folder / "s.parquet")
    packed = PixelCache(folder).read(SELECTED.read(folder / "s.parquet"), 48)
    return selection.funnel.iloc[-1].tolist(), check, packed


@settings(max_examples=15)
@given(st.sampled_from(POSES), st.booleans())
def test_altered_study_gets_the_pixels_of_the_upright_one_as_in_predict(
    tmp_path_factory, pose, swap
):
    folder, altered = tmp_path_factory.mktemp("films"), [pose.apply(film) for film in phantom()]
    _, check, packed = cohort(folder, {"a": phantom(), "b": altered[:: -1 if swap else 1]})
    upright = [read_radiograph(folder / f"a{place}.png", 48) for place in range(2)]
    predicted = read_study(frontal=folder / "b0.png", lateral=folder / "b1.png").pixels(48)
    assert np.array_equal(packed, [upright, upright])
    assert np.array_equal(packed[1], predicted)
    notes = "".join(placement_notes(check.placements.values()))
    assert ("inverted film, which was corrected: 1" in notes) == (pose != UNCHANGED)
    assert ("way round, which was corrected: 1" in notes) == swap


@pytest.fixture
def one_slanted():
    frontal, lateral = phantom()
    return {"a": phantom(1), "b": [slanted(frontal), lateral]}


def test_film_with_no_sure_correction_sets_its_study_aside(tmp_path, one_slanted):
    step, check, _ = cohort(tmp_path, one_slanted)
    assert step == ["films that can be set upright", 1, 1]
    reason = "film in a wrong position: it lies at a slant"
    assert check.set_aside.to_numpy().tolist() == [["b", str(tmp_path / "b0.png"), reason]]


def test_given_split_stays_whole_and_counts_the_film(tmp_path, one_slanted):
    _, check, packed = cohort(tmp_path, one_slanted, listed=["a", "b"])
    assert (len(packed), len(check.set_aside)) == (2, 0)
    assert "kept for the given split: 1" in placement_notes(check.placements.values())[0]


def test_sample_is_filled_up(tmp_path, one_slanted):
    studies = {"a": one_slanted["a"], **dict.fromkeys("bcde", one_slanted["b"])}
    packed = cohort(tmp_path, studies, sample=1)[2]
    assert np.array_equal(packed[:, 0], [read_radiograph(tmp_path / "a0.png", 48)])


def test_film_that_was_taken_again_replaces_the_slanted_one(tmp_path, one_slanted):
    packed = cohort(tmp_path, {"b": [*one_slanted["b"], phantom()[0]]})[2]
    assert np.array_equal(packed[0, 0], read_radiograph(tmp_path / "b2.png", 48))


def test_pictures_that_are_not_recognized_are_read_as_they_are(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(2, 48, 48), dtype=np.uint8)
    _, check, packed = cohort(tmp_path, {"a": map(Image.fromarray, noise)})
    assert np.array_equal(packed, [noise])
    assert placement_notes(check.placements.values()) == []


def test_check_names_corrected_and_misplaced_films(tmp_path, one_slanted):
    studies = one_slanted | {"c": [film.rotate(180) for film in phantom()]}
    films = save(tmp_path, studies)[["study_id", "path", "view"]]
    films.rename(columns={"path": "image"}).to_csv(tmp_path / "m.csv", index=False)
    checked = cxrgen.check(tmp_path / "m.csv", for_predict=True)
    assert not checked["usable"]
    printed = checked["text"]
    assert "b0.png: film in a wrong position: it lies at a slant" in printed
    assert "c0.png is rotated by a half turn" in printed
