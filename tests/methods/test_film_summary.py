import numpy as np
import pictures
import pytest
from PIL import Image, ImageFilter
from stages import made_up_samples

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.images.screening.training_films import FilmSummary
from cxrgen.methods.film_summary import SUMMARY, SUMMARY_FILE, read_summaries, summarize_films


@pytest.fixture(scope="module")
def films():
    return np.array([[pictures.phantom(n, view) for view in pictures.DRAW] for n in range(60)])


def stored(folder, splits, films, **columns):
    folder.mkdir()
    samples = made_up_samples(splits).assign(image_row=range(len(splits)), **columns)
    SAMPLES.write(samples, folder / "samples")
    np.save(folder / "films.npy", films)
    SUMMARY.write(summarize_films(folder / "samples", folder / "films.npy"), folder / SUMMARY_FILE)
    return read_summaries(folder)


def test_new_film_differs_only_in_what_was_changed(films):
    summary, film = FilmSummary.of(list(films[:40, 0])), films[40, 0]
    assert [film for film in films[40:, 0] if summary.differences(film)] == []
    assert summary.differences(film // 2)[:2] == ["darker", "lower in contrast"]
    blurred = Image.fromarray(film).filter(ImageFilter.GaussianBlur(1))
    assert "more blurred" in summary.differences(np.asarray(blurred))
    assert summary.differences(np.rot90(film)) == ["different in its outlines"]


def test_summary_is_of_the_training_split_alone(films, tmp_path):
    size, summaries = stored(tmp_path / "a", ["train"] * 30 + ["val", "test"] * 15, films)
    assert size == 64
    np.testing.assert_array_equal(
        summaries["lateral"].means, FilmSummary.of(list(films[:30, 1])).means
    )


def test_a_few_studies_are_not_summarized(films, tmp_path):
    assert stored(tmp_path / "a", ["train"] * 5, films) is None


def test_patient_with_many_studies_counts_once(films, tmp_path):
    splits = ["train"] * 60
    assert stored(tmp_path / "a", splits, films, patient_id=["P", "Q", "R"] * 20) is None
    patients = [f"P{min(row, 24)}" for row in range(60)]
    _, summaries = stored(tmp_path / "b", splits, films, patient_id=patients)
    expected = FilmSummary.of(list(films[:25, 0]))
    np.testing.assert_array_equal(summaries["frontal"].edges, expected.edges)
