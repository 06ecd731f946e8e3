"""One run in which a manifest of reports and labelled films also trains on two other sources."""

import shutil

import pandas as pd
import pytest
import yaml
from mimic_trees import FINDINGS
from public_trees import nih_name, write_chexpert_plus, write_film, write_nih
from workflows import cxrgen, planned_rules

from cxrgen.runtime.shards import open_array

pytestmark = pytest.mark.xdist_group("added")

SETTINGS = {
    "run": ["own"],
    "sources": {
        "manifest": {"file": "own/films.csv"},
        "nih": {"reader": "nih", "root": "nih"},
        "plus": {"reader": "chexpert-plus", "root": "plus"},
    },
    "systems": {"saved": {"method": "saved", "model": "results/cohorts/own/models/grounded/seed0"}},
    "cohorts": {
        "own": {
            "source": "manifest",
            "also_train_on": ["nih", "plus"],
            "selection": {"min_mesh_count": 2},
            "systems": ["grounded"],
            "image_size": 32,
            "grounded": {"backbones": [], "frontal_backbones": []},
        },
        "nih": {"source": "nih", "split": {"train": 0, "val": 0}, "systems": ["saved"]},
        "plus": {"source": "plus", "split_file": "plus.csv"},
    },
}
MODEL = "results/cohorts/own/models/grounded/seed0"


def write_own(folder):
    """Studies 12 to 29 have no report. 12 is of a test patient, and 13 has no labels either."""
    rows = ["study,patient,image,split,report,labels"]
    for number, split in enumerate(["train"] * 8 + ["val", "test"] * 2 + [""] * 18):
        write_film(folder / f"{number}.png", 0, number)
        report = FINDINGS[number % 2] if split else ""
        labels = "" if split or number == 13 else ("Edema", "Normal")[number % 2]
        rows.append(
            f'{number},{11 if number == 12 else number},{number}.png,{split},"{report}",{labels}'
        )
    (folder / "films.csv").write_text("\n".join(rows))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("added")
    write_own(folder / "own")
    write_nih(folder / "nih")
    write_chexpert_plus(folder / "plus")
    (folder / "plus.csv").write_text("study_id,split\npatient00000_study1,test")
    (folder / "config.yaml").write_text(yaml.safe_dump(SETTINGS))
    targets = [
        MODEL,
        "results/cohorts/own/tables/funnel.md",
        "results/cohorts/nih/reports/saved/seed0.parquet",
    ]
    result = cxrgen(folder, "run", *targets, "--set", "run=[own,nih]", "--cores", 1)
    assert result.returncode == 0, result.stdout
    return folder


def table(folder, name):
    return pd.read_parquet(folder / f"results/{name}.parquet")


def added(folder, source):
    samples = table(folder, "cohorts/own/samples")
    return samples[samples["source"] == source]


def test_parse_public_gives_a_cohort_that_tests_on_the_official_test_list(folder):
    reports = table(folder, "cohorts/nih/reports/saved/seed0")
    assert list(reports["study_id"]) == list(map(nih_name, range(32, 40)))
    assert "train" not in set(table(folder, "cohorts/nih/samples")["split"])


def test_add_studies_leaves_out_the_test_patients_of_a_source_and_of_its_cohorts(folder):
    assert list(added(folder, "nih")["study_id"]) == [f"nih/{nih_name(n)}" for n in range(32)]
    plus = added(folder, "plus")
    assert set(plus["patient_id"]) == {f"plus/patient{number:05}" for number in range(1, 16)}
    assert set(plus["split"]) == {"train"}
    assert set(plus["findings"]) == set(FINDINGS)


def test_label_that_a_collection_does_not_give_is_unknown(folder):
    nih = added(folder, "nih")
    assert set(nih["split"]) == {"train-labels"}
    assert list(nih["Pneumothorax"][:4]) == [False, False, True, False]
    assert nih["Fracture"].isna().all()
    assert added(folder, "plus")["Fracture"].notna().all()


def test_manifests_labelled_films_are_trained_on_and_its_reports_alone_are_tested(folder):
    own = table(folder, "cohorts/own/samples").query("source.isna()")
    by_split = own.groupby("split")["study_id"].agg(list).to_dict()
    assert by_split["train-labels"] == list(map(str, range(14, 30)))
    assert by_split["test"] == ["9", "11"]
    assert list(own["Edema"][-2:]) == [True, False]
    assert list(table(folder, "sources/manifest/set_aside/parse")["study_id"]) == ["13"]


def test_funnel_and_model_card_count_each_source(folder):
    funnel = pd.read_csv(folder / "results/cohorts/own/tables/funnel.csv").set_index("step")[
        "count"
    ]
    assert funnel["selected"] == 12
    assert funnel["manifest: trained on, with labels alone"] == 16
    assert funnel["nih: trained on, with labels alone"] == 32
    assert funnel["plus: trained on, with a report"] == 22
    card = (folder / MODEL / "README.md").read_text()
    assert "| The cohort's own | 8 | 16 |\n| `plus` | 22 | 0 |\n| `nih` | 0 | 32 |" in card


def test_films_lie_in_their_own_sources_cache_and_come_back_when_it_is_lost(folder, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "copy")
    index = folder / "results/cohorts/own/images/films.index"
    row = added(folder, "nih")["image_row"].iloc[5]
    rows = folder / "results/sources/nih/cache/shards-1/pixels-32.rows"
    film = open_array(index)[row, 0]
    assert film.tobytes() in rows.read_bytes()
    assert cxrgen(folder, "store", "prune", "--yes").returncode == 0
    assert (folder / "results/sources/plus/cache/shards-1/pixels-32.rows").exists()
    rows.unlink()
    assert (open_array(index)[row, 0] == film).all()


@pytest.mark.slow
def test_saved_model_is_refused_on_patients_that_it_took_from_an_added_source(folder, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "copy")
    names, entries = ["00000000_007.png", "00000000_008.png"], folder / "nih/Data_Entry_2017.csv"
    rows = entries.read_text().splitlines()[:1]
    for number, name in enumerate(names):  # These are new films of a training patient.
        write_film(folder / "nih/images_000/images" / name, 9, number)
        rows.append(f"{name},Edema,7,0,50,F,PA,32,32,0.1,0.1,")
    entries.write_text("\n".join(rows))
    (folder / "nih/test_list.txt").write_text("\n".join(names))
    target = "results/cohorts/nih/reports/saved/seed0.parquet"
    result = cxrgen(folder, "run", target, "--set", "run=[nih]", "--cores", 1)
    assert "was trained or validated on the patients of 2 of these 2 studies" in result.stdout


def test_second_run_has_nothing_to_do(folder):
    result = cxrgen(folder, "run", MODEL, "--dry-run")
    assert (result.returncode, planned_rules(result.stdout)) == (0, set())
