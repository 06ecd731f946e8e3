import os

import pytest

from cxrgen.images.film_watch import WATCHED_FILE, current_mark, watch_films


@pytest.fixture
def film(tmp_path):
    (film := tmp_path / "a.png").write_bytes(b"one")
    watch_films([str(film), str(tmp_path / "later.png")], current_mark(tmp_path), tmp_path)
    return film


@pytest.mark.parametrize("change", ["longer", "older", "added"])
def test_changed_film_gives_a_new_mark_that_stays_once_the_job_has_run(tmp_path, film, change):
    assert current_mark(tmp_path) == ""
    if change == "older":
        os.utime(film, (0, 0))
    else:
        (tmp_path / ("later.png" if change == "added" else "a.png")).write_bytes(b"another")
    mark = current_mark(tmp_path)
    assert mark != ""
    watch_films([str(film), str(tmp_path / "later.png")], mark, tmp_path)
    assert current_mark(tmp_path) == mark
    film.write_bytes(b"yet another")
    assert current_mark(tmp_path) not in (mark, "")


def test_film_that_is_gone_reruns_nothing(tmp_path, film):
    film.unlink()
    assert current_mark(tmp_path) == ""


def test_damaged_list_reruns_the_job(tmp_path, film):
    (tmp_path / WATCHED_FILE).write_bytes(b"")
    assert current_mark(tmp_path) != ""
