"""A pretrained network that is named by its folder is read again when a file in it changes."""

import pytest
import yaml
from workflows import COHORT, cxrgen


@pytest.mark.parametrize(
    ("rule", "cohort"),
    [
        ("fetch_backbone", {"nearest_backbone": {"name": "./mine", "frozen": True}}),
        (
            "fetch_language_model",
            {"systems": ["gpt2"], "generator": {"language_model": {"name": "./mine"}}},
        ),
        ("score_reports", {"scoring": {"metrics": [{"bertscore": {"model": "mine", "layer": 1}}]}}),
    ],
)
def test_job_that_reads_the_folder_has_its_files_as_inputs(tmp_path, rule, cohort):
    (tmp_path / "mine").mkdir()
    for name in ("config.json", "model.safetensors"):
        (tmp_path / "mine" / name).write_text("{}")
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"cohorts": {"demo": cohort}}))
    result = cxrgen(tmp_path, "run", f"{COHORT}/scores.parquet", "--dry-run")
    assert result.returncode == 0, result.stdout
    inputs = [job.split("output:")[0] for job in result.stdout.split(f"rule {rule}:\n")[1:]]
    assert any("mine/config.json, mine/model.safetensors" in files for files in inputs)
