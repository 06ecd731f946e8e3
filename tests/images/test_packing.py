import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from cxrgen.errors import CxrgenError
from cxrgen.images import radiographs
from cxrgen.images.packing import STUDIES_PER_BLOCK, PixelCache, pack_films
from cxrgen.runtime.shards import open_array
from cxrgen.runtime.store.inputs import input_digest


def studies(folder, count):
    """In reverse order. The frontal film of row N is grey N, and its lateral is 255 - N."""
    rows = []
    for row in reversed(range(count)):
        paths = {view: str(folder / f"{view}{row}.png") for view in ("lateral", "frontal")}
        Image.new("L", (12, 20), row).save(paths["frontal"])
        Image.new("L", (9, 9), 255 - row).save(paths["lateral"])
        rows.append({"image_row": row, **paths})
    return pd.DataFrame(rows)


@pytest.mark.parametrize("threads", [1, 3])
def test_films_of_any_shape_land_in_their_row_frontal_first(tmp_path, threads):
    count = STUDIES_PER_BLOCK + 3
    pack_films(studies(tmp_path, count), 8, PixelCache(tmp_path, threads), tmp_path / "films.index")
    packed = open_array(tmp_path / "films.index")[:]
    assert (packed.shape, packed.dtype) == ((count, 2, 8, 8), np.uint8)
    assert (packed == np.array([[row, 255 - row] for row in range(count)])[..., None, None]).all()


def test_film_that_has_gone_is_named_and_leaves_no_index(tmp_path):
    selected = studies(tmp_path, 3)
    (tmp_path / "lateral1.png").unlink()
    with pytest.raises(CxrgenError, match=r"lateral1\.png"):
        pack_films(selected, 8, PixelCache(tmp_path, 2), tmp_path / "out" / "films.index")
    assert list(tmp_path.glob("out/*")) == []


def test_film_is_decoded_again_only_if_it_is_new_changed_or_damaged_in_the_cache(
    tmp_path, monkeypatch
):
    def decoded(table, size=8):
        seen.clear()
        films = PixelCache(tmp_path / "cache").read(table, size)
        return len(seen), films[:, 0, 0, 0].tolist()

    table, seen, read = studies(tmp_path, 3), [], radiographs.read_radiograph
    monkeypatch.setattr(radiographs, "read_radiograph", lambda *a: seen.append(a) or read(*a))
    assert decoded(table[:2]) == (4, [2, 1])
    assert decoded(table) == (2, [2, 1, 0])
    shard = next((tmp_path / "cache").rglob("*.rows"))
    shard.write_bytes(b"?" + shard.read_bytes()[1:])
    assert decoded(table) == (1, [2, 1, 0])
    Image.new("L", (30, 30), 77).save(tmp_path / "frontal1.png")
    assert decoded(table) == (1, [2, 77, 0])
    assert decoded(table, size=4)[0] == 6


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Of three studies, in a working folder that has since been moved and left."""
    (tmp_path / "run").mkdir()
    monkeypatch.chdir(tmp_path / "run")
    pack_films(studies(Path(), 3), 8, PixelCache(Path("cache")), Path("cohort/films.index"))
    monkeypatch.chdir(tmp_path)
    return Path("run").rename("moved") / "cohort/films.index"


def test_index_has_the_digest_of_the_whole_array(index):
    np.save("films.npy", open_array(index)[:])
    assert input_digest(index) == input_digest(Path("films.npy"))


@pytest.mark.parametrize("rows", [1, [2, 0, 2], slice(1, None), np.s_[[2, 1], :1], []])
def test_index_takes_rows_as_numpy_does(index, rows):
    films = open_array(index)
    np.testing.assert_array_equal(films[rows], films[:][rows], strict=True)


def test_moved_run_needs_either_its_cache_or_its_films(index):
    expected = open_array(index)[:]
    shutil.rmtree("moved/cache")
    assert np.array_equal(open_array(index)[:], expected)
    for film in Path("moved").glob("*.png"):
        film.unlink()
    assert np.array_equal(open_array(index)[:], expected)
    shutil.rmtree("moved/cache")
    with pytest.raises(CxrgenError, match=r"moved/cache lacks films.*frontal0\.png"):
        open_array(index)[:]


def test_film_that_has_changed_does_not_stand_in_for_the_one_that_the_cache_lost(index):
    shutil.rmtree("moved/cache")
    Image.new("L", (30, 30), 77).save("moved/frontal1.png")
    with pytest.raises(CxrgenError, match=r"frontal1\.png now gives other pixels"):
        open_array(index)[:]
