import os

import pytest

from cxrgen.runtime.device import claim_device, usable_gpus


@pytest.fixture
def three_gpus(tmp_path, monkeypatch):
    program = tmp_path / "nvidia-smi"
    program.write_text("#!/bin/sh\nprintf '0\\n1\\n2\\n'\n")
    program.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path)})


@pytest.mark.parametrize(
    ("device", "visible", "usable"),
    [
        ("auto", None, ["0", "1", "2"]),
        ("cuda", "2, 0", ["2", "0"]),
        ("auto", "1,-1,2", ["1"]),
        ("auto", "", []),
        ("cuda:1", None, ["1"]),
        ("cpu", None, []),
    ],
)
def test_usable_gpus_follow_the_device_and_cudas_own_list(three_gpus, device, visible, usable):
    if visible is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = visible
    assert usable_gpus(device) == usable


def test_every_gpu_gets_a_job_before_any_gets_a_second(three_gpus):
    taken = []
    for _ in range(6):
        assert claim_device("auto", {"gpu": 1, "gpu_slot": 1}) == "cuda"
        taken.append(os.environ.pop("CUDA_VISIBLE_DEVICES"))
    assert taken == ["0", "1", "2", "0", "1", "2"]


@pytest.mark.parametrize("asked", [{"gpu": 1}, {"gres": "gpu:1"}, {"gpu": 0, "gres": "gpu:v100:1"}])
def test_submitted_job_keeps_the_gpu_that_the_cluster_gave_it(three_gpus, asked):
    assert claim_device("auto", asked) == "cuda"
    assert "CUDA_VISIBLE_DEVICES" not in os.environ


@pytest.mark.parametrize("asked", [{}, {"gres": None}, {"gres": "scratch:10G"}])
def test_job_that_asked_for_no_gpu_takes_none(three_gpus, asked):
    assert claim_device("cuda", asked) == "cpu"
