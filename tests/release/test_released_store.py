"""After an upgrade, a run of the release keeps all its models, even in another folder."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from workflows import COHORT, cxrgen, planned_files

RERUN = ["full-arl", "hrgr-retrieval", "varied", "grounded", "nearest", "random"]


def run(folder, *arguments):
    result = cxrgen(folder, *arguments)
    assert result.returncode == 0, result.stdout
    return result.stdout


def trained(folder):
    """The store's id of each model and stage, by its folder."""
    files = (folder / COHORT).rglob("provenance.json")
    return {
        str(file.parent.relative_to(folder)): json.loads(file.read_text())["id"] for file in files
    }


def planned_training(output):
    paths = planned_files(output)
    return sorted(file for file in paths if {"models", "stages"}.intersection(Path(file).parts))


def stored(folder):
    """The state of each id."""
    rows = re.findall(r"^([0-9a-f]{12})  (\S+ ?\S*) ", run(folder, "store", "list"), re.MULTILINE)
    return {id_: state.strip() for id_, state in rows}


@pytest.fixture(scope="module")
def keeping(moved_run):
    return run(moved_run, "run", "--keep-models", "--cores", 1)


def test_store_lists_every_model_as_in_use(released_run):
    ids = trained(released_run).values()
    assert len(ids) == 13  # Eleven systems, the MLC and the discriminators.
    assert stored(released_run) == dict.fromkeys(ids, "in use")


def test_keep_models_keeps_every_model_as_it_is(keeping, moved_run, released_run):
    assert "Not kept" not in keeping, keeping
    # A line that goes on says that the model was replaced, or may yet be trained anew.
    kept = re.findall(r"^Kept (.*)$", keeping, re.MULTILINE)
    assert sorted(kept) == sorted(trained(released_run))
    assert trained(moved_run) == trained(released_run)


@pytest.mark.usefixtures("keeping")
def test_kept_run_plans_its_page_and_no_training(moved_run):
    output = run(moved_run, "run", "--dry-run")
    assert f"{COHORT}/index.html" in planned_files(output)
    assert planned_training(output) == []


@pytest.mark.slow
@pytest.mark.usefixtures("keeping")
def test_kept_models_write_the_same_reports_without_training(
    moved_run, released_run, released_predictions
):
    targets = {name: f"{COHORT}/reports/{name}/seed0.parquet" for name in RERUN}
    for target in targets.values():
        (moved_run / target).unlink()
    output = run(moved_run, "run", *targets.values(), "--cores", 1, "--verbose")

    assert set(targets.values()) <= planned_files(output)
    assert planned_training(output) == []
    assert stored(moved_run) == dict.fromkeys(trained(released_run).values(), "in use")
    for name, target in targets.items():
        old, new = (
            pd.read_parquet(folder / target).set_index("study_id")
            for folder in (released_run, moved_run)
        )
        assert new["reference"].equals(old["reference"])
        untied = list(released_predictions["models"][name])
        if name == "grounded":  # It cannot see a fracture, and so says nothing of the bones.
            assert old["generated"].str.contains("bones").any()
            assert not new["generated"].str.contains("bones").any()
            continue
        assert new["generated"][untied].to_dict() == old["generated"][untied].to_dict(), name
