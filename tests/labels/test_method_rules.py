"""The outside methods, through the real workflow."""

import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from labels.mock_mti import KEY, MockMti
from workflows import COHORT, SOURCE, planned_files, planned_rules, snakemake

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.labels.observation_methods import label_reports
from cxrgen.labels.observations import OBSERVATION_LABELS, OBSERVATIONS
from cxrgen.labels.settings import LabelerSettings
from cxrgen.metrics.schemas import REPORTS
from cxrgen.sources.schemas import STUDIES

TARGETS = [f"{SOURCE}/observations.parquet", f"{SOURCE}/mesh.parquet"]
FAKE = Path(__file__).with_name("fake_chexpert.py")
COMMAND = {"method": "command", "command": [sys.executable, str(FAKE), "{input}", "{output}"]}


@pytest.fixture
def run(tmp_path):
    def run(settings, *arguments):
        (tmp_path / "settings.yaml").write_text(yaml.safe_dump(settings))
        configfile = ["--configfile", tmp_path / "settings.yaml"]
        return snakemake(tmp_path, *arguments, *configfile, UTS_API_KEY=KEY)

    return run


@pytest.fixture
def label(run, tmp_path):
    studies = {name: [[], []] if "mesh" in name else ["", ""] for name in STUDIES.columns}
    studies |= {"study_id": ["CXR1", "CXR2"], "findings": ["No edema.", "Wet lungs."]}
    STUDIES.write(pd.DataFrame(studies), tmp_path / SOURCE / "studies.parquet")
    rules = ["--allowed-rules", "label_observations", "tag_mesh"]
    return lambda source, *more: run({"sources": {"phantom": source}}, *TARGETS, *rules, *more)


def test_mti_answers_outlive_a_failed_job_and_the_key_is_stored_nowhere(label, tmp_path):
    with MockMti() as server:
        server.faults["batch"] = [None, (500, KEY)]
        mesh = {**server.settings, "mti_batch_size": 1, "mti_retries": 0}
        failed = label({"observations": COMMAND, "mesh": mesh})
        assert "status 500" in failed.stdout
        finished = label({"observations": COMMAND, "mesh": mesh})
    assert finished.returncode == 0, finished.stdout
    assert server.batches == [["No edema."], ["Wet lungs."]]
    observations, terms = (pd.read_parquet(tmp_path / target) for target in TARGETS)
    assert list(map(list, terms["mesh"])) == [["Edema"], ["Lung"]]
    assert list(observations["Edema"].fillna(9)) == [0, 9]
    assert KEY not in failed.stdout + finished.stdout
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []


def test_edited_label_file_reruns_its_rule_alone(label, tmp_path):
    header = ",".join(["study_id", *OBSERVATIONS])
    (tmp_path / "labels.csv").write_text(f"{header}\nCXR1{',0' * 14}\n")
    (tmp_path / "CXR1.txt").write_text("0|Edema|C0000001|1|MH|||MM\n")
    source = {
        "observations": {"method": "file", "file": "labels.csv"},
        "mesh": {"method": "mti-files", "mti_files": "CXR1.txt"},
    }
    assert label(source).returncode == 0
    (tmp_path / "labels.csv").write_text(f"{header}\nCXR1{',1' * 14}\n")
    assert planned_rules(label(source, "--dry-run").stdout) == {"label_observations"}


def test_scoring_with_the_original_tokens_hides_words_that_training_lacks(run, tmp_path):
    cohort, ids = tmp_path / COHORT, {"study_id": ["a", "b"]}
    blank = {name: [None] * 3 for name in SAMPLES.columns}
    training = {"split": ["train"] * 3, "findings": ["No edema."] * 3}
    SAMPLES.write(pd.DataFrame(blank | training), cohort / "samples.parquet")
    texts = dict.fromkeys(["reference", "generated"], ("No edema.", "No mass."))
    reports = pd.DataFrame({name: [None] * 2 for name in REPORTS.columns} | ids | texts)
    REPORTS.write(reports, cohort / "reports/constant/seed0.parquet")
    for side, labels in label_reports(reports, LabelerSettings()).items():
        OBSERVATION_LABELS.write(labels, cohort / f"report_labels/constant/seed0/{side}.parquet")
    settings = {"systems": ["constant"], "floors": [], "scoring": {"tokens": "r2gen-original"}}
    rules = ["--allowed-rules", "score_reports"]
    done = run({"cohorts": {"demo": settings}}, f"{COHORT}/scores.parquet", *rules)
    assert done.returncode == 0, done.stdout
    scores = pd.read_parquet(cohort / "scores.parquet").set_index("metric")["value"]
    assert scores["bleu_1"] == pytest.approx(5 / 6)


def test_changing_the_scoring_labeler_retrains_nothing(run, tmp_path):
    target = f"{COHORT}/scores.parquet"
    # Empty stand-ins, which --touch records as made with these settings.
    for name in planned_files(run({}, target, "--dry-run").stdout):
        path = tmp_path / name
        (path.parent if path.suffix else path).mkdir(parents=True, exist_ok=True)
        path.touch()
    assert run({}, target, "--touch", "--forceall").returncode == 0
    changed = {"cohorts": {"demo": {"scoring": {"labeler": COMMAND}}}}
    planned = planned_rules(run(changed, target, "--dry-run").stdout)
    assert planned == {"label_reports", "score_reports"}
