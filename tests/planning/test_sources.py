import os
from pathlib import Path

import pytest
from mimic_trees import write_tree
from plans import plan

from cxrgen.errors import CxrgenError
from cxrgen.planning.plan import Plan
from cxrgen.planning.preflight import check_run
from cxrgen.planning.sources import given_split, mimic_digest, observation_settings
from cxrgen.planning.supply import Supply

OFFICIAL = {"observations": {"method": "official"}}


def config(name, cohort=None, **source):
    cohorts = {"own": {"source": name, **(cohort or {})}}
    return plan(run=["own"], sources={name: source}, cohorts=cohorts).config


@pytest.mark.parametrize(
    ("name", "source", "complaint"),
    [
        ("mimic", {}, "sources.mimic.root is not set"),
        ("manifest", {}, "sources.manifest.file is not set"),
        ("mimic", {"root": ".", **OFFICIAL}, "has no mimic-cxr-2.0.0-chexpert.csv.gz"),
        ("mimic", {"root": ".", "official_split": True}, "has no mimic-cxr-2.0.0-split.csv.gz"),
    ],
)
def test_what_a_source_lacks_stops_only_a_run_that_needs_it(name, source, complaint):
    check_run(Supply(Plan(config(name, **source))), ["results/cohorts/demo/samples.parquet"])
    with pytest.raises(CxrgenError, match=complaint):
        check_run(Supply(Plan(config(name, **source))), [])


@pytest.mark.parametrize("name", ["mimic", "manifest"])
def test_private_reports_are_refused_mti(name):
    with pytest.raises(CxrgenError, match=f"sources.{name}: .*not '{name}'"):
        config(name, mesh={"method": "mti", "mti_email": "someone@example.org"})


def test_only_mimic_has_official_labels():
    with pytest.raises(CxrgenError, match=r"sources\.iu: only MIMIC-CXR"):
        config("iu", **OFFICIAL)


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz"])
def test_official_tables_are_found_in_a_folder_of_their_own(tmp_path, suffix):
    write_tree(tmp_path, suffix=suffix)
    settings = config("mimic", root="elsewhere", tables=tmp_path, official_split=True, **OFFICIAL)
    labels = observation_settings(settings.sources["mimic"]).file
    assert labels == tmp_path / f"mimic-cxr-2.0.0-chexpert{suffix}"
    assert given_split(settings, "own")[0] == tmp_path / f"mimic-cxr-2.0.0-split{suffix}"


def test_manifests_split_is_used_unless_a_setting_says_otherwise():
    def file(*cohort, **source):
        return given_split(config("manifest", *cohort, **source), "own")[0]

    assert file() == Path("results/sources/manifest/split.parquet")
    assert file({"split_file": "mine.csv"}) == Path("mine.csv")
    assert file(use_split=False) is None
    assert file({"folds": 3}) is None


def test_cohort_of_a_manifest_is_not_filtered_but_by_its_own_settings():
    selection = config("manifest", {"selection": {"min_sentences": 2}}).cohorts["own"].selection
    assert (selection.views, selection.max_normal_share, selection.min_sentences) == ("any", 1, 2)
    assert config("iu").cohorts["own"].selection.views == "both"


def test_planning_sees_a_new_patient_and_looks_no_deeper(tmp_path):
    write_tree(tmp_path)
    source = config("mimic", root=tmp_path).sources["mimic"]
    os.utime(tmp_path / "files/p10", (0, 0))
    before = mimic_digest(source)
    (tmp_path / "files/p10/p10000000/notes.txt").write_text("deep")
    assert mimic_digest(source) == before
    (tmp_path / "files/p10/p10999999").mkdir()
    assert mimic_digest(source) != before
