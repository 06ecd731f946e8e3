"""The documented plug-in, through the workflow."""

import shutil

import pandas as pd
import pytest
import yaml
from workflows import COHORT, cxrgen, planned_files

from cxrgen import bundle

TINY = {
    "sources": {"phantom": {"studies": 80, "size": 32}},
    "systems": {"varied": {"base": "gru", "reward": "variety"}},
    "cohorts": {
        "demo": {
            "systems": ["cnn-rnn", "varied"],
            "floors": [],
            "selection": {"min_mesh_count": 5},
            "image_size": 32,
            "generator": {"size": 16, "max_sentences": 3, "training": {"max_epochs": 1}},
            "reinforcement": {"max_epochs": 1},
            "scoring": {"tokens": "r2gen", "resamples": 20},
        }
    },
}


@pytest.mark.slow
def test_example_joins_the_tables_and_an_edit_retrains_only_its_systems(tmp_path):
    shutil.copytree(bundle.ROOT / "examples", tmp_path / "examples")
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(TINY))

    def run(*arguments):
        files = ["--configfile", "examples/gru_plugin.yaml", "--configfile", "tiny.yaml"]
        result = cxrgen(tmp_path, "run", "table3", *files, "--cores", 1, *arguments)
        assert result.returncode == 0, result.stdout
        return result.stdout

    run()
    table = pd.read_csv(tmp_path / COHORT / "tables/language.csv").set_index("system")
    assert list(table.index) == ["cnn-rnn", "varied"]
    assert table["CIDEr"].notna().all()

    plugin = tmp_path / "examples/gru_plugin.py"
    plugin.write_text(plugin.read_text().replace("(ours - baseline)", "(2 * ours - baseline)"))
    models = {file for file in planned_files(run("--dry-run")) if "/models/" in file}
    assert models == {f"{COHORT}/models/{name}/seed0" for name in ("gru", "varied")}
