import os

import pytest
import torch

from cxrgen.errors import CxrgenError
from cxrgen.runtime.device import choose_device, claim_device, confine_to_device

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12040)."


def pretend_gpus(monkeypatch, count, fault=None):
    def ones(size, device):
        if fault:
            raise RuntimeError(f"{fault}\nFor debugging, consider a page of advice.")
        return torch.zeros(size)

    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0 and fault != OLD_DRIVER)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)


@pytest.mark.parametrize(
    ("setting", "gpus", "expected"),
    [("auto", 0, "cpu"), ("auto", 1, "cuda"), ("cpu", 1, "cpu"), ("cuda:1", 2, "cuda:1")],
)
def test_gpu_is_taken_if_there_is_one_unless_the_setting_says(monkeypatch, setting, gpus, expected):
    pretend_gpus(monkeypatch, gpus)
    assert choose_device(setting) == torch.device(expected)


@pytest.mark.parametrize(("setting", "gpus"), [("cuda", 0), ("cuda:1", 1)])
def test_gpu_that_is_not_there_is_an_error(monkeypatch, setting, gpus):
    pretend_gpus(monkeypatch, gpus)
    with pytest.raises(CxrgenError, match=f"device is '{setting}'"):
        choose_device(setting)


@pytest.mark.parametrize(
    ("setting", "fault", "advice"),
    [
        ("auto", NO_KERNEL, "docs/start.md"),
        ("cuda", NO_KERNEL, "docs/start.md"),
        ("auto", OLD_DRIVER, "docs/start.md"),
        ("cuda", OLD_DRIVER, "docs/start.md"),
        ("cuda", "CUDA error: out of memory", "Free the GPU"),
    ],
)
def test_gpu_that_cannot_compute_is_explained(monkeypatch, setting, fault, advice):
    pretend_gpus(monkeypatch, 1, fault)
    with pytest.raises(CxrgenError) as raised:
        choose_device(setting)
    cause, way_out = str(raised.value).splitlines()
    assert cause.endswith(fault)
    assert advice in way_out


@pytest.mark.parametrize("given", [{"gpu": 1}, {"gres": "gpu:a100:1"}, {"gpu": 1, "gpu_slot": 1}])
@pytest.mark.parametrize(("gpus", "fault"), [(0, None), (1, OLD_DRIVER), (1, NO_KERNEL)])
def test_job_that_was_given_a_gpu_stops_if_it_cannot_use_it(monkeypatch, given, gpus, fault):
    pretend_gpus(monkeypatch, gpus, fault)
    monkeypatch.setattr(os, "environ", {"PATH": ""})
    with pytest.raises(CxrgenError, match="set device to 'cpu'"):
        choose_device(claim_device("auto", given))
    with pytest.raises(CxrgenError, match="set device to 'cpu'"):
        confine_to_device("auto", given)


def test_job_on_a_machine_without_a_gpu_takes_the_cpu(monkeypatch):
    pretend_gpus(monkeypatch, 0)
    assert choose_device(claim_device("auto", {"gpu": 1, "gpu_optional": 1})).type == "cpu"


@pytest.mark.parametrize(
    ("device", "before", "after"),
    [("cpu", "0,1", ""), ("cuda:1", None, "1"), ("cuda:1", "4, 6", "6"), ("auto", "3", "3")],
)
def test_library_that_takes_any_gpu_sees_only_the_jobs_device(monkeypatch, device, before, after):
    pretend_gpus(monkeypatch, 1)
    monkeypatch.setattr(os, "environ", {"CUDA_VISIBLE_DEVICES": before} if before else {})
    confine_to_device(device, {} if device == "cpu" else {"gpu": 1})
    assert os.environ["CUDA_VISIBLE_DEVICES"] == after
