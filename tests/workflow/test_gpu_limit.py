"""The workflow's own limit, on jobs that stand in for training and GPUs that are only listed."""

import os
import re

from workflows import execute

from cxrgen import bundle

SNAKEFILE = f"""
configfile: "{bundle.ROOT}/config.yaml"
include: "{bundle.ROOT}/workflow/rules/common.smk"

rule all:
    input: expand("{{n}}.seen", n=range(8))

rule train:
    output: "{{n}}.seen"
    resources: **needs.of("train_mlc")
    shell: "touch {{output}}.on; sleep 0.5; echo *.on > {{output}}; rm {{output}}.on"
"""


def test_local_run_starts_no_more_gpu_jobs_than_two_gpus_may_hold(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 0; echo 1\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    result = execute(
        tmp_path,
        *("-m", "snakemake", "--cores", 8, "--config", "jobs_per_gpu=2"),
        PATH=f"{tmp_path}:{os.environ['PATH']}",
        CUDA_VISIBLE_DEVICES="0,1",
    )
    assert result.returncode == 0, result.stdout
    assert re.search(r"Provided resources: gpu_slot\D+4\b", result.stdout)
    assert max(len(file.read_text().split()) for file in tmp_path.glob("*.seen")) <= 4


def test_scheduler_sleeps_while_jobs_wait_for_the_gpu(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE.replace("sleep 0.5", "sleep 1.2"))
    options = "--cores", 8, "--verbose", "--config", "device=cuda:0"
    result = execute(tmp_path, "-m", "snakemake", "0.seen", "1.seen", *options)
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("Resources before job selection") == 2
