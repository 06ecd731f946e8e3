import json
import shutil

import pytest
from mimic_trees import FINDINGS
from public_trees import nih_name, write_chexpert_plus, write_film, write_nih, write_rexgradient

from cxrgen.errors import CxrgenError
from cxrgen.sources.manifest import parse_manifest
from cxrgen.sources.public import MANIFEST, list_films, outline_digest


def parsed(reader, root):
    MANIFEST.write(list_films(reader, root)[0], root / "manifest.parquet")
    manifest = parse_manifest(root / "manifest.parquet")
    manifest.problems.stop_at_errors()
    return manifest


def test_nih_keeps_its_test_list_and_validates_on_whole_training_patients(tmp_path):
    films, absent = list_films("nih", write_nih(tmp_path))
    assert list(films["study_id"][films["split"] == "test"]) == list(map(nih_name, range(32, 40)))
    assert films["split"].value_counts().to_dict() == {"train": 28, "test": 8, "val": 4}
    assert (films.groupby("patient_id")["split"].nunique() == 1).all()
    second = films.iloc[1][["patient_id", "view", "labels", "projection", "sex"]]
    assert (list(second), absent) == (["0", "frontal", "Cardiomegaly|Effusion", "AP", "F"], [])


def test_partial_download_has_the_same_splits_and_lists_what_is_absent(tmp_path):
    whole = list_films("nih", write_nih(tmp_path))[0].set_index("study_id")["split"]
    before = outline_digest("nih", tmp_path)
    shutil.rmtree(tmp_path / "images_001")
    films, absent = list_films("nih", tmp_path)
    assert list(films["split"]) == list(whole[films["study_id"]])
    assert [(film.study_id, film.reason) for film in absent] == [
        (nih_name(number), "film not downloaded") for number in range(1, 40, 3)
    ]
    assert outline_digest("nih", tmp_path) != before


def test_film_is_found_in_another_format_and_folder_and_a_second_copy_is_refused(tmp_path):
    (write_nih(tmp_path) / f"images_000/images/{nih_name(0)}.png").unlink()
    write_film(copy := tmp_path / f"small/{nih_name(0)}.JPG", 0)
    copy.with_suffix(".dcm").touch()
    assert list_films("nih", tmp_path)[0]["path"].iloc[0] == str(copy)
    write_film(tmp_path / f"small/{nih_name(1)}.jpg", 0)
    with pytest.raises(CxrgenError, match=f"are both the film {nih_name(1)}"):
        list_films("nih", tmp_path)


def test_newer_edition_of_nihs_table_is_read(tmp_path):
    table = (write_nih(tmp_path) / "Data_Entry_2017.csv").read_text()
    newer = table.replace("Hernia", "Edema").replace("Patient Gender", "Patient Sex")
    (tmp_path / "Data_Entry_2017_v2020.csv").write_text(newer)
    assert list(list_films("nih", tmp_path)[0].iloc[3][["labels", "sex"]]) == ["Edema", "F"]


def test_missing_table_and_packed_films_are_each_named(tmp_path):
    for folder in write_nih(tmp_path).glob("images_*"):
        shutil.rmtree(folder)
    with pytest.raises(CxrgenError, match=r"none of the 40 films .* Unpack"):
        list_films("nih", tmp_path)
    (tmp_path / "test_list.txt").unlink()
    with pytest.raises(CxrgenError, match=r"has no test_list\.txt"):
        list_films("nih", tmp_path)


def test_chexpert_plus_pairs_a_studys_films_and_tests_on_valid(tmp_path):
    manifest = parsed("chexpert-plus", write_chexpert_plus(tmp_path))
    studies, films = manifest.collection.studies, manifest.collection.films
    second = studies.iloc[1][["study_id", "patient_id", "findings", "indication"]]
    assert list(second) == ["patient00000_study2", "patient00000", FINDINGS[1], "Cough."]
    assert list(films["given_view"]) == ["frontal", "lateral"] * 40
    assert list(manifest.splits["split"] == "test") == [False] * 32 + [True] * 8
    assert list(manifest.collection.set_aside["reason"]) == ["no findings section"] * 10


def test_rexgradient_keeps_its_three_splits_and_leaves_an_unknown_view_to_the_pixels(tmp_path):
    positions = ("POSTERO_ANTERIOR", "LL", "UNKNOWN", None, "N/A", "RAO")
    manifest = parsed("rexgradient", write_rexgradient(tmp_path, positions))
    assert list(manifest.splits["split"]) == ["train"] * 8 + ["val"] * 4 + ["test"] * 4
    assert list(manifest.collection.films["given_view"][:5]) == ["frontal", "lateral", "", "", ""]
    assert set(manifest.collection.set_aside["reason"]) == {"neither frontal nor lateral"}
    first = manifest.collection.studies.iloc[0][["patient_id", "findings", "indication"]]
    assert list(first) == ["GR0", FINDINGS[0], ""]


@pytest.mark.parametrize("content", [[], {"a": {"ImagePath": []}}, {"a": None}])
def test_rexgradient_table_of_another_layout_is_refused(tmp_path, content):
    table = write_rexgradient(tmp_path) / "metadata/test_metadata_view_position.json"
    table.write_text(json.dumps(content))
    with pytest.raises(CxrgenError, match="is not in ReXGradient's layout"):
        list_films("rexgradient", tmp_path)
