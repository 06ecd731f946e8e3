import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plans import plan
from public_trees import write_film

from cxrgen.cohorts.added import by_source, with_added
from cxrgen.errors import CxrgenError
from cxrgen.images.packing import PixelCache, pack_films
from cxrgen.planning.added import check_added

PATIENTS = st.lists(st.sampled_from(["1", "2", "3", "MRN8812345", "MRN9912345"]), min_size=1)


def studies(patients, **columns):
    numbers = range(len(patients))
    ids = {"study_id": list(map(str, numbers)), "patient_id": patients, "image_row": numbers}
    return pd.DataFrame(ids).assign(**{"findings": "", **columns})


@given(PATIENTS, PATIENTS)
def test_no_added_study_is_of_a_held_out_patient_and_each_keeps_its_own_film(own, other):
    samples = studies(["1", "2", "MRN8812345"], split=["train", "val", "test"], findings="Clear.")
    joined = with_added(samples, [studies(own, source=None), studies(other, source="b")])
    assert joined["study_id"][joined["source"] == "b"].str.startswith("b/").all()
    films = [*samples["patient_id"], *own, *other]
    assert [films[row] for row in joined["image_row"]] == list(
        joined["patient_id"].str.removeprefix("b/")
    )
    parts = {name: list(part["patient_id"]) for name, part in by_source(joined[3:]).items()}
    assert parts.get("", []) == [patient for patient in own if patient not in ("2", "MRN8812345")]
    # Another hospital's patient 2 is someone else.
    assert parts.get("b", []) == [patient for patient in other if patient != "MRN8812345"]


def test_added_source_with_a_copy_of_the_cohorts_film_is_refused(tmp_path):
    tables = []
    for name in ("own", "copy"):
        write_film(film := tmp_path / f"{name}.png", 0)
        tables.append(
            (studies(["1"], frontal=str(film), lateral=str(film)), PixelCache(tmp_path / name))
        )
    with pytest.raises(CxrgenError, match=r"copy\.png, which has the pixels of .*own\.png"):
        pack_films(tables[0][0], 32, tables[0][1], tmp_path / "films.index", tables[1:])


def test_own_film_with_only_labels_may_be_a_copy_only_within_one_patient(tmp_path):
    write_film(film := tmp_path / "film.png", 0)
    cache, index = PixelCache(tmp_path / "cache"), tmp_path / "films.index"
    first, second = (studies([name], frontal=str(film), lateral=str(film)) for name in "12")
    pack_films(first, 32, cache, index, [(first, cache)])
    with pytest.raises(CxrgenError, match="that have only labels are also the cohort's own"):
        pack_films(first, 32, cache, index, [(second, cache)])


def test_mimic_cannot_be_added_without_the_table_that_names_its_test_patients(tmp_path):
    sources = {"mimic": {"root": str(tmp_path)}}
    config = plan(
        sources=sources, cohorts={"own": {"source": "iu", "also_train_on": ["mimic"]}}
    ).config
    with pytest.raises(CxrgenError, match=r"has no mimic-cxr-2\.0\.0-split"):
        check_added(config, "own")


@pytest.mark.parametrize(
    ("added", "others", "fault"),
    [
        ("iu", {}, "the cohort's own collection"),
        ("kaggle", {}, "the cohort's own collection"),
        ("phantom", {"demo": {"folds": 3}}, "demo tests on every patient"),
        ("phantom", {"demo": {"split": {"train": 0, "val": 0}}}, "demo tests on every patient"),
    ],
)
def test_source_whose_patients_could_all_be_tested_is_refused(added, others, fault):
    cohorts = {"own": {"source": "iu", "also_train_on": [added]}}
    config = plan(sources={"kaggle": {"reader": "iu"}}, cohorts=cohorts).config
    for name, settings in others.items():
        cohort = config.cohorts[name]
        config.cohorts[name] = type(cohort)(**cohort.model_dump() | settings)
    with pytest.raises(CxrgenError, match=fault):
        check_added(config, "own")
