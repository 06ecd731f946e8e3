"""The release's tables open, its settings plan, and the imports that it showed work."""

import pkgutil
import shutil
from importlib import import_module

import pandas as pd
import pyarrow.parquet as pq
import pytest
from mimic_trees import write_tree
from workflows import cxrgen, planned_files

import cxrgen as package
from cxrgen.artifacts.parquet import Artifact

# From the release's docs/ and examples/.
IMPORTS = {
    "errors": ["CxrgenError"],
    "images.study_films": ["read_study"],
    "labels.contradictions": ["contradictions"],
    "labels.findings.reader": ["read_findings"],
    "labels.labeler": ["Labeler"],
    "methods.interface": ["Inputs", "Method", "Model", "Needs", "Prediction", "Studies"],
    "methods.predictor": ["Predictor"],
    "metrics.findings": ["finding_f1"],
    "metrics.metric": ["MeanMetric", "Reports", "Score"],
    "metrics.resampling": ["Floats"],
    "metrics.scorer": ["Scorer", "compare"],
    "models.flat_decoder": ["FlatDecoder"],
    "models.interfaces": ["Blueprint", "Decoder", "Encoder", "Encoding", "Rollout"],
    "models.system": ["System"],
    "models.word_loop": ["Rows", "WordLoop"],
    "text.cider": ["Cider"],
    "text.vocabulary": ["Report"],
    "training.loop": ["Measures"],
    "training.packed": ["PackedStudies"],
    "training.policy_gradient": ["Reward", "RewardSetup"],
    "training.stored": ["train_once"],
    "training.studies": ["Batch"],
}
# For each preset: one of its cohorts, a system of that, and what a user has to add.
PRESETS = {
    "demo-full": ("demo", "nlgr-ccr", []),
    "iu-cpu": ("iu", "grounded", []),
    "iu-r2gen": ("iu-r2gen", "hrgr-agent", []),
    "mimic-cpu": ("mimic", "hrgr-retrieval", ["--set", "sources.mimic.root=mimic"]),
    "paper": ("hou-iu", "full-arl", []),
}


@pytest.mark.parametrize("module", IMPORTS)
def test_documented_import_works(module):
    found = import_module(f"cxrgen.{module}")
    assert [name for name in IMPORTS[module] if not hasattr(found, name)] == []


def artifacts_by_kind():
    modules = pkgutil.walk_packages(package.__path__, "cxrgen.")
    values = (value for module in modules for value in vars(import_module(module.name)).values())
    return {value.kind: value for value in values if isinstance(value, Artifact)}


def test_every_parquet_file_opens_with_all_its_values(released_run):
    artifacts, paths = artifacts_by_kind(), sorted(released_run.rglob("*.parquet"))
    assert len(paths) > 50
    for path in paths:
        stored = pq.read_table(path)
        artifact = artifacts[stored.schema.metadata[b"cxrgen.kind"].decode()]
        opened = artifact.read(path)
        assert list(opened) == list(artifact.columns), path
        pd.testing.assert_frame_equal(opened[stored.column_names], stored.to_pandas(), obj=path)


def test_releases_defaults_plan_as_a_users_own_config(released_run, tmp_path):
    shutil.copy(released_run / "released" / "config.yaml", tmp_path)
    result = cxrgen(tmp_path, "run", "--dry-run")
    assert result.returncode == 0, result.stdout
    assert "results/cohorts/demo/models/full-arl/seed0" in planned_files(result.stdout)


@pytest.mark.parametrize("preset", PRESETS)
def test_releases_preset_plans(preset, released_run, tmp_path):
    cohort, system, options = PRESETS[preset]
    write_tree(tmp_path / "mimic")
    (tmp_path / "annotation.json").write_text("{}")
    file = released_run / "released" / "presets" / f"{preset}.yaml"
    result = cxrgen(tmp_path, "run", "--dry-run", "--configfile", file, *options)
    assert result.returncode == 0, result.stdout
    assert f"results/cohorts/{cohort}/models/{system}/seed0" in planned_files(result.stdout)
