import pytest
import torch

from cxrgen.errors import CxrgenError
from cxrgen.training.device import choose_device


def pretend_gpus(monkeypatch, count):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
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
