"""From downloads to a trained MLC and a floor's reports, through the Slurm of `.ci/slurm`.

Its GPUs are stand-ins, so the MLC's job stops on them, and a second run trains it on the CPU.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from workflows import COHORT, cxrgen

from cxrgen.planning.resources import FIT_WITHOUT_GPU, REQUESTS

pytestmark = pytest.mark.skipif(
    "CXRGEN_TEST_SLURM" not in os.environ, reason="needs the Slurm of .ci/slurm"
)

FAILS_ONCE = "label_observations"
MAX_MINUTES = 200
# The test cluster has no accounting database, and nobody to annoy by polling.
POLLING = "--slurm-status-command=squeue", "--slurm-init-seconds-before-status-checks=1"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, served_iu):
    from builders import TINY_TIMM, write_timm_weights

    folder = tmp_path_factory.mktemp("slurm")
    labeler = [sys.executable, str(Path(__file__).parents[1] / "labels/fake_chexpert.py")]
    fail_once = ["sh", "-c", '! mkdir tried && exec "$@"', "-", *labeler, "{input}", "{output}"]
    observations = {"method": "command", "command": fail_once, "command_folder": str(folder)}
    weights = write_timm_weights(folder / "own.safetensors")
    backbone = {"name": TINY_TIMM, "pretrained": True, "weights": str(weights)}
    cohort = {
        "source": "iu",
        "threads": 2,
        "selection": {"min_mesh_count": 5, "require_labels": False},
        "image_size": 32,
        "mlc": {"backbone": backbone, "training": {"max_epochs": 1}},
    }
    slurm = {"partition": "cpu", "gpu_partition": "gpu", "account": "lab"}
    settings = {
        "slurm": slurm | {"max_minutes": MAX_MINUTES},
        "sources": {"iu": served_iu | {"observations": observations}},
        "cohorts": {"demo": cohort},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    targets = f"{COHORT}/tables/mlc.csv", f"{COHORT}/reports/constant/seed0.parquet"
    run = "run", "--slurm", *targets, *POLLING, "--seconds-between-status-checks=1", "--retries=1"
    result = cxrgen(folder, *run)
    assert result.returncode, result.stdout
    (log,) = folder.glob(f"{COHORT}/logs/train_mlc/*/seed0.log")
    shutil.copy(log, folder / "on_the_gpu.log")
    result = cxrgen(folder, *run, "--set", "device=cpu")
    assert result.returncode == 0, result.stdout
    return folder


@pytest.fixture(scope="module")
def jobs(folder):
    """What Slurm itself recorded, by rule and in the order of submission."""
    jobs = defaultdict(list)
    listing = subprocess.check_output(["scontrol", "show", "jobs", "--oneliner"], text=True)
    for line in listing.splitlines():
        job = dict(re.findall(r"(\S+?)=(\S*)", line))
        if job["WorkDir"] == str(folder):
            jobs[re.fullmatch(r"rule_(\w+?)_wildcards_.*", job["Comment"])[1]].append(job)
    return dict(jobs)


def asked(job):
    hours, minutes, _ = map(int, job["TimeLimit"].split(":"))
    return job["MinMemoryNode"], 60 * hours + minutes


def test_downloads_and_small_jobs_ran_without_being_submitted(folder, jobs):
    assert len(list(folder.glob("results/sources/iu/downloads/*.archive"))) == 2
    assert len(list(folder.glob("results/backbones/*.safetensors"))) == 1
    assert set(jobs) == {
        *("unpack_archive", "parse_reports", "decide_views", "label_observations", "tag_mesh"),
        *("select_studies", "pack_films", "train_mlc", "tabulate_mlc"),
        *("fit_model", "generate_reports"),
    }


def test_only_training_asked_for_a_gpu_and_its_partition(jobs):
    for rule, submitted in jobs.items():
        found = [(job.get("TresPerJob"), job["Partition"]) for job in submitted]
        on_gpu = [("gres:gpu:1", "gpu")] * 2 if rule == "train_mlc" else []
        assert found == on_gpu + [(None, "cpu")] * (len(submitted) - len(on_gpu)), rule


def test_job_that_could_not_use_its_gpu_stopped(folder, jobs):
    assert [job["JobState"] for job in jobs["train_mlc"]] == ["FAILED", "FAILED", "COMPLETED"]
    assert "The job's device is 'cuda'" in (folder / "on_the_gpu.log").read_text()


def test_every_job_was_charged_to_the_account(jobs):
    assert {job["Account"] for submitted in jobs.values() for job in submitted} == {"lab"}


def test_each_job_asked_for_its_rules_memory_and_time_within_the_limit(jobs):
    for rule, (first, *_) in jobs.items():
        need = FIT_WITHOUT_GPU if rule == "fit_model" else REQUESTS[rule]
        assert asked(first) == (f"{need.gigabytes}000M", min(need.hours * 60, MAX_MINUTES)), rule
    assert asked(jobs["train_mlc"][0]) == ("16000M", MAX_MINUTES)


def test_cores_follow_the_rule_and_not_the_login_node(jobs):
    cores = [jobs[rule][0]["CPUs/Task"] for rule in ("parse_reports", "train_mlc", "pack_films")]
    assert cores == ["1", "2", "8"]


def test_failed_job_came_back_with_twice_the_memory_and_time(jobs):
    tries = [(job["JobState"], *asked(job)) for job in jobs[FAILS_ONCE]]
    assert tries == [("FAILED", "4000M", 60), ("COMPLETED", "8000M", 120)]
    others = [
        job
        for rule, submitted in jobs.items()
        if rule not in (FAILS_ONCE, "train_mlc")
        for job in submitted
    ]
    assert {job["JobState"] for job in others} == {"COMPLETED"}


def test_what_the_cluster_made_is_up_to_date_for_a_local_run(folder):
    result = cxrgen(folder, "run", f"{COHORT}/tables/mlc.csv", "--dry-run")
    assert "Nothing to be done" in result.stdout, result.stdout
