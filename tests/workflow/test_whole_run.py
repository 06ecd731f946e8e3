"""A second run of the tiny cohort: in one go, through `cxrgen run`, and without Java."""

import re
import shutil
from types import SimpleNamespace

import pandas as pd
import pytest
import torch
import yaml
from safetensors.torch import load_file
from workflows import COHORT, cxrgen

from cxrgen.planning.config.load import merge

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("workflow")]


@pytest.fixture(scope="module")
def again(tiny, tmp_path_factory):
    folder, programs = tmp_path_factory.mktemp("again"), tmp_path_factory.mktemp("programs")
    for name in ("bash", "which"):  # Snakemake's Slurm plugin runs `which` when it is imported.
        (programs / name).symlink_to(shutil.which(name))
    backbones = "results/backbones"  # Fetching them again would only cost time.
    shutil.copytree(tiny.through("fetch_backbone").folder / backbones, folder / backbones)
    alone = {"systems": ["full-arl"], "floors": [], "extras": []}
    settings = merge(tiny.settings, {"joined": [], "cohorts": {"demo": alone}})
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))

    def run(*arguments):
        return cxrgen(
            folder, "run", "--cores", 1, *arguments, PATH=str(programs), PYTHONHASHSEED="2"
        )

    result = run()
    assert result.returncode == 0, result.stdout
    return SimpleNamespace(cohort=folder / COHORT, output=result.stdout, run=run)


def test_run_without_java_warns_before_the_first_job(again):
    assert again.output.index("Java was not found") < again.output.index("Running ")


def test_run_into_a_pipe_is_short_plain_and_ends_with_scores_warnings_and_the_page(again):
    lines = again.output.split("\n")[:-1]
    assert len(lines) <= 60
    assert not re.search(r"[\x1b\r]|\d%\|", again.output)
    scores = pd.read_parquet(again.cohort / "scores.parquet").set_index("metric")["value"]
    (row,) = (line for line in lines if line.startswith("full-arl "))
    shown = [
        round(scores[name], 3) for name in ("finding_f1_pooled", "f1_macro", "cider", "bleu_4")
    ]
    assert list(map(float, re.findall(r"\d?\.\d{3}", row))) == pytest.approx(shown, abs=1e-3)
    assert lines[-2].startswith("Warning: full-arl ")
    assert lines[-1] == f"Open {again.cohort / 'index.html'}"


def test_run_without_java_shows_meteor_as_missing(again):
    scores = pd.read_parquet(again.cohort / "scores.parquet").query("system == 'full-arl'")
    # So small a model may state no finding, and then has no precision either.
    assert set(scores["metric"][scores["value"].isna()]) - {"definite_precision"} == {"meteor"}
    lines = (again.cohort / "tables/language.md").read_text().splitlines()
    header, row = (
        next(line for line in lines if line.startswith(f"| {first} |")).split(" | ")
        for first in ("system", "full-arl")
    )
    assert row[header.index("METEOR")] == "missing"


def test_default_target_ends_in_the_page_even_if_the_base_of_arl_is_not_listed(again):
    page = (again.cohort / "index.html").read_text()
    figures = re.findall(r'id="figure-(\w+)"', page)
    assert figures == ["discriminators", "training", "ablation", "rewards"]
    assert 'id="figure-examples"' in (again.cohort / "studies.html").read_text()
    assert [path.name for path in (again.cohort / "stages/discriminators").iterdir()] == ["no-arl"]


def test_second_run_has_nothing_to_do(again):
    first, *_, last = again.run().stdout.splitlines()
    assert first.startswith("Nothing to be done")
    assert last == again.output.splitlines()[-1]


def test_same_seed_gives_the_same_weights_and_reports(tiny, again):
    cohorts = (tiny.through("generate_reports").cohort, again.cohort)
    first, second = (
        pd.read_parquet(cohort / "reports/full-arl/seed0.parquet") for cohort in cohorts
    )
    pd.testing.assert_frame_equal(first, second)
    first, second = (
        load_file(cohort / "models/full-arl/seed0/weights.safetensors") for cohort in cohorts
    )
    assert [name for name in first if not torch.equal(first[name], second[name])] == []
