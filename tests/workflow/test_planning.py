"""What Snakemake plans or refuses. These are dry runs, so nothing is fetched."""

import re

import pytest
from workflows import COHORT, cxrgen, planned_files, planned_rules, snakemake

from cxrgen import bundle

pytestmark = pytest.mark.xdist_group("workflow")

TRAINING = {"train_mlc", "train_generator", "train_discriminators", "reinforce"}


def systems(cohort):
    return "--set", f"cohorts.{cohort}.systems=[no-arl, full-arl]"


def plan(result):
    assert result.returncode == 0, result.stdout
    return planned_rules(result.stdout), planned_files(result.stdout)


def test_iu_cpu_plans_from_the_archives_to_the_scores_on_cached_features(tmp_path):
    rules, files = plan(cxrgen(tmp_path, "run", "--dry-run", "--preset", "iu-cpu", *systems("iu")))
    assert {"download_archive", "cache_features", *TRAINING} <= rules
    assert "results/cohorts/iu/scores.parquet" in files
    backbones = [file for file in files if file.startswith("results/backbones/")]
    assert len(backbones) == 1
    assert "resnet18" in backbones[0]


def test_paper_plans_to_train_vgg16_and_resnet152(tmp_path):
    preset = bundle.ROOT / "presets/paper.yaml"
    own = tmp_path / "own.yaml"
    own.write_text("{run: [hou-iu], cohorts: {hou-iu: {systems: [no-arl, full-arl]}}}")
    rules, files = plan(snakemake(tmp_path, "--dry-run", "--configfile", preset, own))
    assert rules >= TRAINING
    assert "cache_features" not in rules
    assert "results/cohorts/hou-iu/reports/full-arl/seed0.parquet" in files
    assert set(re.findall(r"results/backbones/(\w+)", " ".join(files))) == {"vgg16", "resnet152"}


def test_validation_target_plans_nothing_on_the_test_split(tmp_path):
    rules, files = plan(cxrgen(tmp_path, "run", "validation", "--dry-run", *systems("demo")))
    assert rules >= TRAINING
    results = {file for file in files if re.search(r"/(reports|report_labels|tables)/|scor", file)}
    assert f"{COHORT}/validation/reports/full-arl/seed0.parquet" in results
    assert [file for file in results if not file.startswith(f"{COHORT}/validation/")] == []


def test_data_target_describes_the_cohort_and_trains_nothing(tmp_path):
    rules, files = plan(cxrgen(tmp_path, "run", "data", "--dry-run", *systems("demo")))
    assert f"{COHORT}/tables/funnel.md" in files
    assert not rules & {"fetch_backbone", *TRAINING}


def test_changing_one_branchs_backbone_leaves_the_other_that_shares_its_yaml_anchor(tmp_path):
    change = "cohorts.demo.mlc.backbone.name=resnet18"
    _, files = plan(cxrgen(tmp_path, "run", "--dry-run", "--set", change, *systems("demo")))
    assert set(re.findall(r"results/backbones/(\w+)", " ".join(files))) == {"resnet18", "small"}


@pytest.mark.parametrize(
    ("setting", "value", "complaint"),
    [
        ("cohorts.demo.generator.sise", "8", "there is no such setting"),
        ("sources.phantom.views", "nowhere.csv", "nowhere.csv does not exist"),
    ],
)
def test_bad_setting_stops_the_run_at_once_by_name(tmp_path, setting, value, complaint):
    result = cxrgen(tmp_path, "run", "--set", f"{setting}={value}", *systems("demo"))
    assert result.returncode != 0
    assert re.search(f"{setting}: .*{complaint}", result.stdout)
    assert "Traceback" not in result.stdout
    assert not (tmp_path / "results").exists()
