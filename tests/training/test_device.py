from unittest.mock import Mock

import pytest
import torch

from cxrgen.errors import CxrgenError
from cxrgen.training.device import choose_device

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
        ("auto", NO_KERNEL, "docs/install.md"),
        ("cuda", NO_KERNEL, "docs/install.md"),
        ("cuda", OLD_DRIVER, "docs/install.md"),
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


@pytest.mark.parametrize("gpus", [0, 1])
def test_auto_says_why_it_leaves_a_gpu_whose_driver_is_too_old(monkeypatch, gpus):
    pretend_gpus(monkeypatch, gpus, OLD_DRIVER)
    monkeypatch.setattr("cxrgen.training.device.logger", logger := Mock())
    assert choose_device("auto").type == "cpu"
    assert logger.warning.call_count == gpus
