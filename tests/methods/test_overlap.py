"""A saved model is never tested on what it has learnt from."""

import builders
import numpy as np
import pytest
from stages import made_up_samples

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.methods.overlap import SEEN, SEEN_FILE, check_overlap, seen_studies

SPLITS = ["train"] * 6 + ["val"] * 3 + ["test"] * 3
FILMS = np.random.default_rng(0).integers(256, size=(24, 2, 8, 8), dtype=np.uint8)
OURS, OTHERS = FILMS[:12], FILMS[12:]
TABLE = made_up_samples(SPLITS).assign(image_row=range(12))
STRANGERS = TABLE.assign(study_id="N" + TABLE["study_id"], patient_id="N", split="test")


@pytest.fixture
def folder(tmp_path):
    SAMPLES.write(TABLE, tmp_path / "samples.parquet")
    np.save(tmp_path / "films.npy", OURS)
    seen = seen_studies(tmp_path / "samples.parquet", tmp_path / "films.npy")
    SEEN.write(seen, tmp_path / SEEN_FILE)
    return tmp_path


def check(folder, table, films):
    return check_overlap(folder, builders.studies(films, table))


@pytest.mark.parametrize("split", ["val", "test"])
def test_cohorts_own_held_out_splits_pass(folder, split):
    assert check(folder, TABLE[TABLE["split"] == split], OURS) == []


def test_same_film_is_found_under_another_name_and_view(folder):
    films = OTHERS.copy()
    films[4, 0] = OURS[7, 1]
    with pytest.raises(CxrgenError, match="on 1 of these 12 studies, such as NS4,"):
        check(folder, STRANGERS, films)


def test_same_study_is_found_in_another_edition_of_the_films(folder):
    with pytest.raises(CxrgenError, match="on 9 of these 12 studies"):
        check(folder, TABLE.assign(split="test"), OTHERS)


def test_another_collection_may_have_the_same_ids_and_a_stock_report(folder):
    namesakes = STRANGERS.assign(study_id=TABLE["study_id"], findings="Lungs clear.")
    assert check(folder, namesakes, OTHERS) == []


def test_shared_patient_id_is_a_warning_that_names_it(folder):
    (warning,) = check(folder, STRANGERS.assign(patient_id=["P2", *"N" * 11]), OTHERS)
    assert "1 of these studies, such as P2" in warning


def test_folder_that_lists_no_studies_is_a_warning(tmp_path):
    (warning,) = check(tmp_path, STRANGERS, OTHERS)
    assert "does not list its training studies" in warning


def test_list_holds_no_id_and_no_text(folder):
    cells = SEEN.read(folder / SEEN_FILE).to_string()
    assert [word for word in ("S1", "P1", "Lungs") if word in cells] == []
