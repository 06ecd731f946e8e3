"""A release's whole arrays become indexes into the cache, which can then be deleted as before."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from workflows import COHORT, SOURCE, cxrgen, planned_rules

from cxrgen.models.settings import BackboneSettings
from cxrgen.planning.adoption import adopt_arrays, adopt_mlc
from cxrgen.planning.paths import backbone_key
from cxrgen.runtime.shards import open_array
from cxrgen.runtime.store.inputs import input_digest
from cxrgen.runtime.store.records import move_result, read_record
from cxrgen.runtime.store.released import released_code

pytestmark = pytest.mark.xdist_group("format 2")

BACKBONE = BackboneSettings(name="test_resnet", frozen=True, weights="own.safetensors")
# The names that the release gave its files, by the precision of the features.
KEYS = {"fp32": "test_resnet-874569eb", "bf16": backbone_key(BACKBONE, cpu_precision="bf16")}
CACHE, FILMS = Path(SOURCE, "cache"), Path(COHORT, "images/films.npy")
FEATURES = Path(COHORT, f"images/features/{KEYS['fp32']}.npy")


@pytest.fixture(autouse=True)
def run(format_2_run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(format_2_run, tmp_path / "run"))
    read_record.cache_clear()
    yield Path.cwd()
    read_record.cache_clear()


@pytest.mark.parametrize("precision", KEYS)
def test_index_has_the_values_digest_time_and_record_of_its_array(precision, format_2_run):
    if precision == "bf16":
        move_result(FEATURES, FEATURES.with_stem(KEYS["bf16"]))
    adopt_arrays("demo", CACHE, [BACKBONE])
    for file in (FILMS, FEATURES):
        index, old = file.with_suffix(".index"), format_2_run / file
        np.testing.assert_array_equal(open_array(index)[:], np.load(old), strict=True)
        assert input_digest(index) == input_digest(old)
        assert index.stat().st_mtime == old.stat().st_mtime
        assert str(index) in read_record(f"{COHORT}/models/nearest/seed0")["input"]
        assert not file.exists()
    assert open_array(index).backbone["precision"] == precision


@pytest.mark.parametrize("fault", ["stale", "other code", "cut"])
def test_features_that_are_stale_or_cut_short_are_not_adopted(fault, monkeypatch):
    if fault == "stale":
        FILMS.touch()
    elif fault == "other code":
        monkeypatch.setitem(released_code()["same_weights"], "FrozenBackbone", "another digest")
    else:
        FEATURES.write_bytes(FEATURES.read_bytes()[:-1])
    adopt_arrays("demo", CACHE, [BACKBONE])
    assert [file.name for file in Path(COHORT).rglob("*.index")] == ["films.index"]


def test_mlc_loses_the_precision_in_its_name():
    new, old = (Path(COHORT, "stages/mlc", key, "seed0") for key in KEYS.values())
    names = {file.name for file in new.iterdir()}
    old.mkdir(parents=True)
    move_result(new / "concepts.parquet", old / "concepts.parquet")
    for file in new.iterdir():
        file.rename(old / file.name)
    adopt_mlc("demo", KEYS["fp32"], BACKBONE)
    assert {file.name for file in new.iterdir()} == names
    assert read_record(str(new / "concepts.parquet"))["rule"] == "train_mlc"
    assert not old.parent.exists()


@pytest.mark.slow
def test_deleted_cache_reruns_nothing_and_training_fills_it_again(run):
    def train():
        assert cxrgen(run, "store", "retrain", model).returncode == 0
        result = cxrgen(run, "run", model, "--cores", 1, "--verbose")
        assert planned_rules(result.stdout) == {"fit_model"}, result.stdout
        return load_file(f"{model}/weights.safetensors")

    model = f"{COHORT}/models/gru/seed0"
    cxrgen(run, "run", model, "--keep-models")
    shutil.rmtree(CACHE)
    assert planned_rules(cxrgen(run, "run", model, "--dry-run").stdout) == set()
    while_filling, from_the_cache = train(), train()
    assert all(np.array_equal(while_filling[name], from_the_cache[name]) for name in from_the_cache)
    (backbone,) = Path(model).glob("backbone-*")
    assert any(map(backbone.samefile, Path("results/backbones").glob("*.safetensors")))
