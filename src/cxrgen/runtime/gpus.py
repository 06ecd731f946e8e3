"""Which of this machine's GPUs a job takes. Imports no torch, so that planning can count them."""

import fcntl
import itertools
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from cxrgen.runtime.device import choose_device, job_precision, set_cpu_precision

_LOCKS = Path(".snakemake") / "cxrgen" / "gpus"


def usable_gpus(device: str) -> list[str]:
    """Those that jobs may be spread over, as CUDA_VISIBLE_DEVICES names them."""
    if device == "cpu":
        return []
    if ":" in device:
        return [device.removeprefix("cuda:")]
    installed = _installed_gpus()
    if not installed:
        return ["0"] if device == "cuda" else []
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(installed)).split(",")
    # CUDA stops reading the list at an entry such as -1.
    return list(itertools.takewhile(lambda gpu: gpu[:1].isalnum(), map(str.strip, visible)))


def claim_device(device: str, resources: Any) -> str:
    """The `device` of a job with these resources, whose CPU precision this sets too.

    Call it before anything uses CUDA or builds a backbone. A job that was given a GPU must use it,
    so for that job `auto` is `cuda`.
    """
    if not resources.get("gpu") and "gpu" not in (resources.get("gres") or ""):
        device = "cpu"
    elif resources.get("gpu_slot") and len(gpus := usable_gpus(device)) > 1:
        os.environ["CUDA_VISIBLE_DEVICES"] = _least_used(gpus)
    if device == "auto" and not resources.get("gpu_optional"):
        device = "cuda"
    set_cpu_precision(job_precision(device, resources))
    return device


def confine_to_device(device: str, resources: Any) -> None:
    """For a job whose libraries take any GPU that they see: hide all but the job's."""
    claimed = claim_device(device, resources)
    if device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    elif claimed != "cpu":
        if index := claimed.partition(":")[2]:
            visible = os.environ.get("CUDA_VISIBLE_DEVICES")
            chosen = [index] if visible is None else visible.split(",")[int(index) :][:1]
            os.environ["CUDA_VISIBLE_DEVICES"] = "".join(chosen).strip()
        choose_device(claimed.partition(":")[0])


def _installed_gpus() -> list[str]:
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    result = subprocess.run(query, capture_output=True, text=True, check=False)
    return result.stdout.split() if result.returncode == 0 else []


def _least_used(gpus: list[str]) -> str:
    """Lock the first free slot, filling every GPU's first before any second.

    Snakemake starts no more jobs than there are slots, so no GPU gets more than its share. The
    lock lasts until the process ends, however it ends.
    """
    _LOCKS.mkdir(parents=True, exist_ok=True)
    slot = 0
    while True:
        lock = os.open(_LOCKS / str(slot), os.O_CREAT | os.O_RDWR, 0o666)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            slot += 1
        else:
            return gpus[slot % len(gpus)]
