"""A tiny vision-language model, tuned and reinforced on phantoms by the command that users run."""

import json
import shutil

import pandas as pd
import pytest
import yaml
from documents import pdf_text
from tiny_vlms import write_vlm
from workflows import COHORT, SOURCE, cxrgen

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tuned-workflow")]
WORDS = "the heart is normal in size lungs are clear no pleural effusion or pneumothorax ."
PLUGIN = """
PARTS = {"reward": {"brief": {"class": "Brief", "settings": {"words": 5}}}}
class Brief:
    def __init__(self, words):
        self.words = words
    def __call__(self, completions, **columns):
        return [-abs(len(report.split()) - self.words) for report in completions]
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    write_vlm(folder / "tiny", WORDS.split())
    (folder / "brief.py").write_text(PLUGIN)
    short = {"max_epochs": 1, "epoch_studies": 8, "batch_size": 4, "val_studies": 4}
    tuned = {"method": "tuned-vlm", "model": "./tiny", "image_size": 16, "max_new_tokens": 8}
    reinforced = {"method": "reinforced-vlm", "base": "tuned", "reward": "brief", "words": 3}
    settings = {
        "plugins": ["brief.py"],
        "sources": {"phantom": {"studies": 60, "size": 64}},
        "systems": {
            "tuned": tuned | {"processes": 2, "training": short},
            "reinforced": reinforced | {"samples": 2, "training": short},
            "copy": {"method": "saved", "model": f"{COHORT}/models/reinforced/seed0"},
        },
        "cohorts": {
            "demo": {
                "systems": ["tuned", "reinforced", "copy"],
                "floors": [],
                "selection": {"min_mesh_count": 2},
            }
        },
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    targets = [f"reports/{name}/seed0.parquet" for name in ("reinforced", "copy")]
    result = cxrgen(folder, "run", *(f"{COHORT}/{t}" for t in [*targets, "figures/tuning.pdf"]))
    assert result.returncode == 0, result.stdout
    return folder


def reports(run, system):
    return pd.read_parquet(run / COHORT / f"reports/{system}/seed0.parquet").set_index("study_id")


def test_its_folder_writes_the_same_as_a_saved_system(run):
    pd.testing.assert_frame_equal(reports(run, "copy"), reports(run, "reinforced"))


def test_a_copy_of_its_folder_predicts_the_same(run, tmp_path):
    model = shutil.copytree(run / COHORT / "models/reinforced/seed0", tmp_path / "model")
    study, row = next(reports(run, "reinforced").iterrows())
    films = pd.read_parquet(run / COHORT / "samples.parquet").set_index("study_id").loc[study]
    result = cxrgen(tmp_path, "predict", model, run / films["frontal"], "--json")
    assert result.returncode == 0, result.stdout
    assert json.dumps(row["generated"]) in result.stdout


def test_the_tower_s_outputs_are_in_the_source_s_cache_and_outlast_a_prune(run):
    assert cxrgen(run, "store", "prune", "--yes").returncode == 0
    (rows,) = (run / SOURCE).glob("cache/*/tiny-*.rows")
    assert rows.stat().st_size


def test_plot_tuning_shows_what_a_collapse_would_change(run):
    text = pdf_text(run / COHORT / "figures/tuning.pdf")
    wanted = ("loss of tuning", "reward", "words in a report", "share of distinct", "reinforced")
    assert [label for label in wanted if label not in text] == []
