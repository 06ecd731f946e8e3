import os
from contextvars import copy_context

import pytest
import torch

from cxrgen.errors import CxrgenError
from cxrgen.runtime.processes import job_processes, run_processes


def run(work, device, count):
    context = copy_context()
    context.run(job_processes.set, count)
    context.run(run_processes, work, device)


@pytest.fixture
def three_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,7")


@pytest.mark.parametrize(("device", "shown"), [("auto", "4"), ("cuda", "4"), ("cuda:2", "7")])
def test_one_process_sees_only_its_own_gpu(three_gpus, device, shown):
    seen = []
    run(lambda given: seen.append((given, os.environ["CUDA_VISIBLE_DEVICES"])), device, 1)
    assert seen == [("cuda", shown)]


def test_more_processes_than_gpus_are_refused(three_gpus):
    with pytest.raises(CxrgenError, match="each of its 4 processes, and PyTorch sees 3"):
        run(print, "cuda", 4)


def test_one_process_s_message_ends_the_others_and_reaches_the_job():
    def work(_device):
        if torch.distributed.get_rank() == 1:
            raise CxrgenError("Lower the rate.")

    with pytest.raises(CxrgenError, match=r"^Lower the rate\.$"):
        run(work, "cpu", 2)
