from pathlib import Path
from types import SimpleNamespace

import pytest
from plans import supply

from cxrgen.errors import CxrgenError


def job(system, cohort="demo", fold="", evaluation=""):
    return SimpleNamespace(cohort=cohort, system=system, seed="0", fold=fold, evaluation=evaluation)


def within(path):
    return str(Path(*path.parts[3:]))


def test_system_with_sizes_of_its_own_gets_its_own_films_word_vectors_and_mlc():
    supplied = supply(systems={"large": {"image_size": 96, "generator": {"size": 128}}})
    usual, large = supplied.to_fit(job("no-arl")), supplied.to_fit(job("large"))
    assert [within(files["embeddings"]) for files in (usual, large)] == [
        "embeddings.parquet",
        "embeddings-128.parquet",
    ]
    assert [within(files["images"][0]) for files in (usual, large)] == [
        "images/films.index",
        "images/96px/films.index",
    ]
    assert usual["mlc"] != large["mlc"]
    stage = SimpleNamespace(cohort="demo", mlc=large["mlc"].parts[-3])
    assert supplied.mlc_images(stage) == large["images"][0]


def test_system_shares_each_stage_whose_settings_it_leaves_alone():
    supplied = supply(
        systems={
            "wide": {"generator": {"size": 128}},
            "arl-fd": {"discriminators": {"patience": 4}},
        }
    )
    assert supplied.to_fit(job("wide"))["mlc"] == supplied.to_fit(job("no-arl"))["mlc"]
    full, accuracy, fluency = (
        supplied.to_fit(job(name))["discriminators"] for name in ("full-arl", "arl-ad", "arl-fd")
    )
    assert full == accuracy != fluency
    stage = SimpleNamespace(cohort="demo", variant=fluency.parts[-3].removeprefix("no-arl"))
    assert supplied.discriminators(stage).patience == 4


def test_nearest_and_grounded_share_one_file_of_weights():
    supplied = supply(cohorts={"mine": {"source": "iu"}})
    nearest, grounded = (supplied.to_fit(job(name, "mine")) for name in ("nearest", "grounded"))
    assert nearest["backbones"][0] == grounded["backbones"][0]
    assert nearest["images"][0] != grounded["images"][0]


def test_fold_has_its_own_text_and_stages_and_shares_the_films():
    supplied = supply(cohorts={"demo": {"folds": 3}})
    files = supplied.to_fit(job("no-arl", fold="folds/2/"))
    folded = {name for name, file in files.items() if "folds/2/" in str(file)}
    assert folded == {"samples", "vocabulary", "embeddings", "mesh_terms", "mlc", "concepts"}
    models = supplied.to_generate(job("no-arl"))["models"]
    assert list(map(within, models)) == [f"folds/{k}/models/no-arl/seed0" for k in range(3)]
    with pytest.raises(CxrgenError, match="folds/0/models/"):
        supplied.to_fit(job("no-arl"))


@pytest.mark.parametrize("run", [["out"], ["demo", "out"]])
def test_saved_model_of_another_cohort_is_trained_only_if_that_cohort_is_run(run):
    model = Path("results/cohorts/demo/models/no-arl/seed0")
    cohorts = {"out": {"source": "phantom", "systems": ["old"]}}
    supplied = supply(
        run=run, cohorts=cohorts, systems={"old": {"method": "saved", "model": str(model)}}
    )
    assert supplied.to_generate(job("old", "out"))["files"] == [model] * ("demo" in run)


def test_change_inside_a_saved_folder_is_seen(tmp_path):
    supplied = supply(systems={"old": {"method": "saved", "model": str(tmp_path)}})
    (tmp_path / "model.json").write_text("before")
    before = supplied.unfitted(job("old"))
    (tmp_path / "model.json").write_text("after")
    assert supplied.unfitted(job("old")) != before


def test_cohort_that_is_all_test_keeps_the_one_floor_that_needs_no_training():
    cohort = {"systems": ["mine"], "split": {"train": 0, "val": 0, "test": 1}}
    supplied = supply(
        cohorts={"demo": cohort}, systems={"mine": {"method": "imported", "reports": "a.csv"}}
    )
    assert supplied.plan.lineups["demo"].floors == ["constant"]
    assert supplied.to_generate(job("constant"))["models"] == []
