"""A saved model is never tested on what it has learnt from, and its folder names nobody."""

import re
import shutil

import builders
import numpy as np
import pandas as pd
import pytest
from stages import made_up_samples

from cxrgen.cohorts.schemas import EXCLUDED, SAMPLES, SELECTED
from cxrgen.errors import CxrgenError
from cxrgen.methods.overlap import check_overlap
from cxrgen.methods.saved import Saved, SavedSettings
from cxrgen.methods.training_cohort import COHORT_FILE, CohortReference
from cxrgen.runtime.digests import digest

SPLITS = ["train"] * 6 + ["val"] * 3 + ["test"] * 21
FILMS = np.random.default_rng(0).integers(256, size=(60, 2, 8, 8), dtype=np.uint8)
OURS, OTHERS = FILMS[:30], FILMS[30:]
TABLE = made_up_samples(SPLITS).assign(
    image_row=range(30), frontal=[f"films/{row}.png" for row in range(30)]
)
# The model's cohort left these studies of its collection out.
LEFT_OUT = TABLE.assign(study_id="L" + TABLE["study_id"], patient_id="L", split="test")
STRANGERS = TABLE.assign(study_id="N" + TABLE["study_id"], patient_id="N", split="test")


def write_cohort(folder, table, excluded=()):
    SAMPLES.write(table, folder / "samples.parquet")
    SELECTED.write(table, folder / "selected.parquet")
    EXCLUDED.write(pd.DataFrame({"study_id": excluded, "step": ""}), folder / "excluded.parquet")
    return folder / "samples.parquet"


def trained(root, table=TABLE):
    cohort = root / "first/results/cohorts/trained"
    samples = write_cohort(cohort, table, LEFT_OUT["study_id"])
    np.save(cohort / "films.npy", OURS)
    CohortReference.of(samples, [], cohort / "films.npy").write(root / "model")
    return root / "model"


@pytest.fixture
def folder(tmp_path):
    return trained(tmp_path)


def check(folder, table, films, split="test", excluded=(), working_folder="second"):
    cohort = folder.parent / working_folder / "results/cohorts/tested"
    studies = builders.studies(films, table[table["split"] == split])
    return check_overlap(folder, studies, write_cohort(cohort, table, excluded))


@pytest.mark.parametrize("split", ["val", "test"])
def test_cohorts_own_held_out_splits_pass(folder, split):
    assert check(folder, TABLE, OURS, split) == []


def test_same_film_is_found_under_another_name_and_view(folder):
    films = OTHERS.copy()
    films[4, 0] = OURS[7, 1]
    with pytest.raises(CxrgenError, match="on 1 of these 30 studies, such as NS4,"):
        check(folder, STRANGERS, films)


def test_same_study_is_found_in_another_edition_of_the_films(folder):
    with pytest.raises(CxrgenError, match="on 9 of these 30 studies"):
        check(folder, TABLE.assign(split="test"), OTHERS)


def test_another_collection_may_have_the_same_ids_and_a_stock_report(folder):
    namesakes = STRANGERS.assign(study_id=TABLE["study_id"], findings="Lungs clear.")
    assert check(folder, namesakes, OTHERS) == []


def test_patient_of_the_same_collection_stops_it_though_no_study_is_shared(folder):
    later = LEFT_OUT.assign(patient_id=["P2", *"L" * 29])
    with pytest.raises(CxrgenError, match="the patients of 1 of these 30 studies, such as P2,"):
        check(folder, later, OTHERS, excluded=TABLE["study_id"])
    assert check(folder, LEFT_OUT, OTHERS, excluded=TABLE["study_id"]) == []


def test_one_export_that_was_cut_in_two_is_one_collection(folder):
    other_half = STRANGERS.assign(patient_id=["P2", *"N" * 29], frontal="films/other.png")
    with pytest.raises(CxrgenError, match="the patients of 1 of these 30 studies"):
        check(folder, other_half, OTHERS, working_folder="first")


def test_without_its_cohort_an_edited_manifest_is_still_known(folder, tmp_path):
    shutil.rmtree(tmp_path / "first")
    with pytest.raises(CxrgenError, match="under another split"):
        check(folder, TABLE[1:].assign(split="test"), OURS, working_folder="first")


def test_copied_folder_is_checked_again_when_its_cohort_comes_back(folder, tmp_path):
    present = Saved().needs(SavedSettings(model=folder)).files
    shutil.rmtree(tmp_path / "first")
    assert Saved().needs(SavedSettings(model=folder)).files == [folder] != present


def test_collection_is_known_by_its_films_when_the_cohorts_have_other_targets(folder):
    table = pd.concat([TABLE.assign(split="train"), LEFT_OUT[:1].assign(patient_id="P2")])
    with pytest.raises(CxrgenError, match="the patients of 1 of these 1 studies"):
        check(folder, table.assign(findings="Impression."), OTHERS, working_folder="first")


@pytest.mark.parametrize("patient", ["40771235", "MRN-0482913", "a3f9c2e1", "doe^jane"])
def test_shared_record_number_stops_it_even_in_another_export(tmp_path, patient):
    folder = trained(tmp_path, TABLE.replace({"patient_id": {"P2": patient}}))
    with pytest.raises(CxrgenError, match=f"such as {re.escape(patient)},"):
        check(folder, STRANGERS.assign(patient_id=[patient, *"N" * 29]), OTHERS)


def test_another_collection_may_number_its_patients_alike_and_no_id_reaches_the_tables(folder):
    (warning,) = check(folder, STRANGERS.assign(patient_id=["P2", *"N" * 29]), OTHERS)
    assert "1 of these studies" in warning
    assert "P2" not in warning


def test_without_its_cohort_only_the_same_test_patients_of_its_collection_pass(folder, tmp_path):
    shutil.rmtree(tmp_path / "first")
    assert check(folder, TABLE, OURS, excluded=LEFT_OUT["study_id"]) == []
    with pytest.raises(CxrgenError, match=r"under another split.*is not there"):
        check(folder, TABLE.assign(split=SPLITS[::-1]), OURS, excluded=LEFT_OUT["study_id"])
    (warning,) = check(folder, STRANGERS, OTHERS)
    assert "cohort that trained it is not there" in warning


def test_folder_that_names_no_cohort_is_a_warning(folder):
    (folder / COHORT_FILE).unlink()
    (warning,) = check(folder, STRANGERS, OTHERS)
    assert "cohort that trained it is not there" in warning


def test_folder_holds_no_id_or_text_and_no_digest_of_one(folder):
    held = "".join(file.read_text() for file in folder.iterdir())
    values = TABLE[["study_id", "patient_id", "findings"]].to_numpy().ravel()
    assert [value for value in values if value in held or digest(value) in held] == []
    assert len(re.findall(r"\b[0-9a-f]{16}\b", held)) == len(("seen", "test", "studies", "folder"))


def test_set_of_ids_that_is_small_enough_to_guess_gets_no_digest(tmp_path):
    assert CohortReference.read(trained(tmp_path, TABLE[:12])).test_patients is None


def with_added_source(table):
    added = table.assign(source="b", split="train")
    added[["study_id", "patient_id"]] = "b/" + added[["study_id", "patient_id"]]
    return pd.concat([STRANGERS.assign(split="train"), added])


def test_collections_without_reports_are_not_one_for_numbering_their_studies_alike(tmp_path):
    bare = TABLE.assign(findings="")
    other = bare.assign(patient_id="Q" + bare["patient_id"], split="test")
    assert check(trained(tmp_path, with_added_source(bare)), other, OTHERS) == []


def test_added_collection_with_a_folder_for_each_study_is_known_by_its_patients_folders(tmp_path):
    first, second = (
        TABLE.assign(
            study_id=TABLE["study_id"] + study,
            patient_id=[f"patient{row}" for row in range(30)],
            frontal=[f"/films/patient{row}/{study}/view.png" for row in range(30)],
            split="test",
        )
        for study in ("study1", "study2")
    )
    with pytest.raises(CxrgenError, match="on the patients of 30 of these 30"):
        check(trained(tmp_path, with_added_source(first)), second, OTHERS)
