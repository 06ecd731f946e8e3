"""One run of cross-validation, and of an external test of what it trained.

The system is the documented plug-in's, which fits in a moment.
"""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from builders import cohort_settings
from workflows import COHORT, cxrgen

from cxrgen import bundle
from cxrgen.cohorts.schemas import CONCEPTS
from cxrgen.images.study_films import read_study
from cxrgen.methods.predictor import Predictor
from cxrgen.planning.paths import backbone_key

pytestmark = pytest.mark.xdist_group("folds")

FOLDS, OUTSIDE = 2, "results/cohorts/outside"
ALL_TEST = {"train": 0, "val": 0, "test": 1}
SETTINGS = {
    "plugins": ["method_plugin.py"],
    "sources": {
        "phantom": {"studies": 60, "size": 32},
        "other": {"reader": "manifest", "file": "other.csv"},
    },
    "systems": {
        "own": {"method": "clusters", "clusters": 5, "image_size": 40},
        "old": {
            "method": "saved",
            "model": f"{COHORT}/folds/0/models/own/seed0",
            "trust_code": True,
        },
        "mine": {"method": "imported", "reports": "mine.json"},
    },
    "cohort_defaults": {"scoring": {"tokens": "r2gen", "resamples": 20}},
    "cohorts": {
        "demo": {
            "systems": ["own"],
            "floors": [],
            "folds": FOLDS,
            "selection": {"min_mesh_count": 5},
        },
        "outside": {
            "source": "other",
            "systems": ["old", "mine"],
            "split": ALL_TEST,
            "scoring": {"baseline": "mine", "by": ["view", "normal"]},
        },
    },
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, programs = tmp_path_factory.mktemp("folds"), tmp_path_factory.mktemp("programs")
    for name in ("bash", "which"):  # No Java, which only costs time here.
        (programs / name).symlink_to(shutil.which(name))
    shutil.copy(bundle.ROOT / "examples/method_plugin.py", folder)
    (folder / "config.yaml").write_text(yaml.safe_dump(SETTINGS))

    def make(*arguments, fails=False):
        result = cxrgen(folder, "run", *arguments, "--cores", 1, PATH=str(programs))
        assert bool(result.returncode) == fails, result.stdout
        return result.stdout

    make(f"{COHORT}/reports/own/seed0.parquet", f"{COHORT}/validation/samples.parquet")
    return SimpleNamespace(
        folder=folder, make=make, table=lambda name: pd.read_parquet(folder / f"{name}.parquet")
    )


def write_manifest(run, studies):
    columns = {"study_id": "study", "patient_id": "patient", "findings": "report"}
    films = studies.melt(list(columns), ["frontal", "lateral"], "view", "image")
    films.rename(columns=columns).to_csv(run.folder / "other.csv", index=False)


def test_pool_samples_has_each_study_once_with_the_fold_that_holds_it_out(run):
    selected = run.table(f"{COHORT}/selected")
    assert list(run.table(f"{COHORT}/samples")["study_id"]) == list(selected["study_id"])
    for fold in range(FOLDS):
        of_fold = run.table(f"{COHORT}/folds/{fold}/samples")
        for split, name in (("test", "samples"), ("val", "validation/samples")):
            pooled = run.table(f"{COHORT}/{name}").query("fold == @fold")
            assert list(pooled["study_id"]) == list(of_fold["study_id"][of_fold["split"] == split])


def test_each_study_is_reported_by_the_model_that_never_saw_it(run):
    reports = run.table(f"{COHORT}/reports/own/seed0").merge(run.table(f"{COHORT}/samples"))
    assert len(reports) == len(run.table(f"{COHORT}/selected"))
    for fold, studies in reports.groupby("fold"):
        predictor = Predictor(
            run.folder / COHORT / f"folds/{fold}/models/own/seed0", trust_code=True
        )
        films = [
            read_study(frontal=run.folder / study.frontal, lateral=run.folder / study.lateral)
            for study in studies.itertuples()
        ]
        assert [result.report for result in predictor.predict_all(films)] == list(
            studies["generated"]
        )
        trained = run.table(f"{COHORT}/folds/{fold}/samples").query("split == 'train'")
        assert set(studies["generated"]) <= set(trained["findings"])
        assert studies["generated"].nunique() > 1


def test_pool_concepts_takes_each_studys_row_from_the_fold_that_tests_it(run):
    ids = run.table(f"{COHORT}/selected")[["study_id"]]
    key = backbone_key(cohort_settings().mlc.backbone)
    for fold in range(FOLDS):
        rows = [[float(fold)]] * len(ids)
        file = run.folder / COHORT / f"folds/{fold}/stages/mlc/{key}/seed0/concepts.parquet"
        CONCEPTS.write(ids.assign(probabilities=rows, unweighted=rows), file)
    run.make(f"{COHORT}/concepts/{key}/seed0.parquet", "--allowed-rules", "pool_concepts")
    pooled = np.concatenate(run.table(f"{COHORT}/concepts/{key}/seed0")["probabilities"])
    assert list(pooled) == list(run.table(f"{COHORT}/samples")["fold"])


@pytest.mark.slow
def test_saved_and_imported_systems_reach_the_page_of_a_cohort_that_is_all_test(run):
    held_out = run.table(f"{COHORT}/samples").query("fold == 0")
    write_manifest(run, held_out)
    written = (
        run.table(f"{COHORT}/reports/own/seed0")
        .query("fold == 0")
        .set_index("study_id")["generated"]
    )
    (run.folder / "mine.json").write_text(json.dumps(written[1:].to_dict() | {"stray": "Fine."}))
    run.make("--set", "run=[outside]")

    assert list(run.table(f"{OUTSIDE}/reports/old/seed0")["generated"]) == list(written)
    assert list(run.table(f"{OUTSIDE}/reports/mine/seed0")["generated"]) == ["", *written[1:]]
    assert set(run.table(f"{OUTSIDE}/comparisons").query("system == 'old'")["against"]) >= {
        "constant"
    }
    claims = run.table(f"{OUTSIDE}/comparisons").dropna(subset="p_holm")
    assert "mine" in set(claims.query("system == 'old'")["against"])
    groups = pd.read_csv(run.folder / OUTSIDE / "tables/groups.csv").query("system == 'old'")
    assert list(groups["group"]) == ["frontal + lateral", "abnormal", "normal"]
    assert groups["studies"].sum() == 2 * len(held_out)
    results = (run.folder / OUTSIDE / "index.html").read_text()
    assert "no report for 1 study." in results
    assert "The reports of mine are the texts in mine.json, joined by id, from its keys." in results
    assert written.index[0] not in results
    page = (run.folder / OUTSIDE / "studies.html").read_text()
    assert f"no report for 1 study ({written.index[0]})" in page
    assert "1 extra row (stray)" in page
    assert not (run.folder / OUTSIDE / "models").exists()

    write_manifest(run, run.table(f"{COHORT}/samples"))
    output = run.make(f"{OUTSIDE}/reports/old/seed0.parquet", fails=True)
    assert "was trained or validated on" in output.rpartition("Error in rule")[2]
