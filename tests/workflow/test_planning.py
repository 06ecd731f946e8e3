"""What Snakemake plans or refuses. These are dry runs, so nothing is fetched."""

import re
from pathlib import Path

import pytest
from plans import DEFAULTS
from workflows import COHORT, cxrgen, planned_files, planned_rules, snakemake

from cxrgen import bundle
from cxrgen.planning.config.load import read_overlay

TRAINING = {"train_mlc", "fit_model", "train_discriminators"}
SCORED = {"language", "clinical", "observations", "comparisons", "probabilities", "claims"}
SCORED |= {"summary", "errors", "groups"}
HRGR = {"hrgr", "abnormalities"}
TARGETS = {
    "table1": "tables/labels.tex",
    "table2": "tables/complexity.tex",
    "table3": "tables/language.tex",
    "table4": "tables/observations.tex",
    "table5": "tables/backbones.tex",
    "figure5": "figures/discriminators.pdf",
    "figure6": "figures/training.pdf",
    "figure7": "figures/ablation.pdf",
    "figure8": "figures/sweep.pdf",
    "figure9": "figures/examples.pdf",
    "hrgr_metrics": "tables/hrgr.tex",
    "hrgr_abnormalities": "tables/abnormalities.tex",
    "hrgr_templates": "tables/templates.tex",
    "claims": "tables/claims.tex",
    "hit_sheet": "human_evaluation/sheet.csv",
    "page": "index.html",
}


def systems(cohort):
    return "--set", f"cohorts.{cohort}.systems=[no-arl, full-arl]"


def plan(result):
    assert result.returncode == 0, result.stdout
    return planned_rules(result.stdout), planned_files(result.stdout)


def tables(files, folder):
    return set(re.findall(rf"{folder}/tables/(\w+)\.csv", " ".join(files)))


def models(files):
    return set(re.findall(r"/models/([^/]+)/", " ".join(files)))


@pytest.mark.parametrize("listed", ["no-arl, full-arl", "cnn-rnn, lrcn"])
def test_every_named_target_is_planned_for_a_cohort_that_lists_two_systems(tmp_path, listed):
    chosen = "--set", f"cohorts.demo.systems=[{listed}]"
    result = cxrgen(tmp_path, "run", *TARGETS, "--dry-run", *chosen)
    plan(result)
    asked = dict(re.findall(r"^(?:local)?rule (\w+):\n +input: (.*)$", result.stdout, re.MULTILINE))
    assert [name for name, file in TARGETS.items() if f"{COHORT}/{file}" not in asked[name]] == []


def test_demo_plans_three_systems_the_floors_and_the_page(tmp_path):
    _, files = plan(cxrgen(tmp_path, "run", "--dry-run"))
    assert models(files) == {"no-arl", "full-arl", "grounded", "constant", "random", "nearest"}
    assert f"{COHORT}/index.html" in files


def test_paper_plans_every_table_of_both_papers_and_trains_shared_systems_once(tmp_path):
    _, files = plan(cxrgen(tmp_path, "run", "--dry-run", "--preset", "paper"))
    shared = {*SCORED, "funnel", "labels", "complexity"}
    assert tables(files, "hou-iu") == {*shared, "mlc", "sweep", "backbones"}
    assert tables(files, "hrgr-iu") == {*shared, *HRGR, "templates"}
    assert "results/paper" in files
    assert not any("hou-mimic" in file for file in files)
    swept = {name for name in models(files) if name.startswith("arl-lambda")}
    assert swept == {f"arl-lambda-{weight}" for weight in (0.1, 0.3, 0.7, 0.9)}
    assert sum(name.startswith("no-arl.") for name in models(files)) == 3


def test_papers_cpu_plans_the_tables_and_systems_of_paper_on_frozen_backbones(tmp_path):
    _, files = plan(cxrgen(tmp_path, "run", "--dry-run", "--preset", "papers-cpu"))
    assert tables(files, "hou-iu") >= {*SCORED, "labels", "complexity", "sweep", "backbones"}
    assert tables(files, "hrgr-iu") >= {*HRGR, "templates", "claims"}
    assert models(files) >= set(DEFAULTS["cohort_bases"]["cpu"]["systems"]) - {"grounded"}
    features = {Path(file).name.partition(".")[0] for file in files if "/images/features/" in file}
    assert features == {"vgg16", "resnet50", "densenet121"}


def test_fetch_plans_every_download_of_the_default_target_and_nothing_else(tmp_path):
    paper = "--dry-run", "--preset", "paper"
    rules, fetched = plan(cxrgen(tmp_path, "run", "fetch", *paper))
    _, files = plan(cxrgen(tmp_path, "run", *paper))
    assert rules == {"fetch", "download_archive", "fetch_backbone"}
    assert fetched == {file for file in files if re.search("/downloads/|^results/backbones/", file)}


def test_iu_cpu_plans_from_the_archives_to_the_scores_on_cached_features(tmp_path):
    rules, files = plan(cxrgen(tmp_path, "run", "--dry-run", "--preset", "iu-cpu", *systems("iu")))
    assert {"download_archive", "cache_features", *TRAINING} <= rules
    assert "results/cohorts/iu/scores.parquet" in files
    backbones = [file for file in files if file.startswith("results/backbones/")]
    assert len(backbones) == 1
    assert "resnet18" in backbones[0]


def test_paper_plans_to_train_vgg16_and_resnet152(tmp_path):
    preset = bundle.ROOT / "presets/paper.yaml"
    overlay = tmp_path / "own.yaml"
    overlay.write_text("{run: [hou-iu], cohorts: {hou-iu: {systems: [no-arl, full-arl]}}}")
    rules, files = plan(snakemake(tmp_path, "--dry-run", "--configfile", preset, overlay))
    assert rules >= TRAINING
    # Only the floor `nearest` reads cached features, of a backbone of its own.
    assert re.findall(r"/features/(\w+)", " ".join(files)) == ["resnet18"]
    assert "results/cohorts/hou-iu/reports/full-arl/seed0.parquet" in files
    backbones = set(re.findall(r"results/backbones/(\w+)", " ".join(files)))
    assert backbones == {"vgg16", "resnet152", "resnet18"}


def test_validation_target_plans_nothing_on_the_test_split(tmp_path):
    rules, files = plan(cxrgen(tmp_path, "run", "validation", "--dry-run", "--preset", "demo-full"))
    assert rules >= TRAINING
    results = {file for file in files if re.search(r"/(reports|report_labels|tables)/|scor", file)}
    cohort = read_overlay(bundle.ROOT / "presets/demo-full.yaml")["cohorts"]["demo"]
    for name in (*cohort["systems"], "constant", "random", "nearest"):
        assert f"{COHORT}/validation/reports/{name}/seed0.parquet" in results
    assert tables(files, f"{COHORT}/validation") == {*SCORED, "mlc", *HRGR, "sweep", "backbones"}
    assert not any(rule.startswith(("plot_", "draw_sheet", "write_page")) for rule in rules)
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
