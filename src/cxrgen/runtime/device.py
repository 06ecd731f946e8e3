"""Where the networks run, and in which precision. Neither is part of any key.

Only `choose_device` imports torch, so that planning can use the rest.
"""

import fcntl
import itertools
import logging
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cxrgen.errors import CxrgenError
from cxrgen.runtime.processes import PROCESSES_KEY, job_processes

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)

Precision = Literal["fp32", "bf16"]
PRECISION_KEY = "cpu_precision"

_CPU_INFO = Path("/proc/cpuinfo")
_BF16_FLAGS = {"avx512_bf16", "amx_bf16"}
_precision = ContextVar[Precision](PRECISION_KEY, default="fp32")


def choose_device(setting: str) -> "torch.device":
    """`auto` takes a CUDA GPU if there is one. A GPU that cannot compute is an error."""
    import torch

    name = setting
    if setting == "auto":
        name = "cuda" if torch.cuda.device_count() else "cpu"
    device = torch.device(name)
    if device.type == "cuda":
        if (device.index or 0) >= torch.cuda.device_count():
            raise CxrgenError(
                f"The job's device is '{name}', but PyTorch {torch.__version__} sees no such GPU."
                "\nCheck nvidia-smi and CUDA_VISIBLE_DEVICES where it ran, and that this is "
                "PyTorch's build for CUDA (docs/start.md). Or set device to 'cpu'."
            )
        try:
            # A card without kernels counts as available, and fails only when it is first used.
            torch.ones(2, device=device).sum().item()
        except RuntimeError as error:
            cause = str(error).strip().partition("\n")[0]
            advice = (
                f"PyTorch {torch.__version__} may have no kernels for this card, or need a newer "
                "driver. 'Older cards and drivers' in docs/start.md says how to install a build "
                "that fits"
            )
            if "out of memory" in cause or "busy" in cause:
                advice = "Free the GPU"
            raise CxrgenError(
                f"The job's device is '{name}', but a small sum failed on the GPU: {cause}\n"
                f"{advice}. Or set device to 'cpu'."
            ) from error
    logger.info("Running on %s with %d threads", device, torch.get_num_threads())
    return device


@cache
def cpu_has_bf16() -> bool:
    """Without the instructions, bf16 is many times slower than fp32."""
    return _CPU_INFO.is_file() and not _BF16_FLAGS.isdisjoint(_CPU_INFO.read_text().split())


def job_precision(device: str, resources: Any) -> Precision:
    """The CPU precision of a job with these resources. A job on a GPU counts as fp32."""
    wants_bf16 = resources.get(PRECISION_KEY) == "auto" and not device.startswith("cuda")
    return "bf16" if wants_bf16 and cpu_has_bf16() else "fp32"


def set_cpu_precision(precision: Precision) -> None:
    _precision.set(precision)


def cpu_precision() -> Precision:
    """What a backbone that is built now will use on a CPU. Outside a job, it is fp32."""
    return _precision.get()


@contextmanager
def built_in_precision(precision: Precision) -> Iterator[None]:
    """Backbones that are built within the block keep this CPU precision afterwards."""
    token = _precision.set(precision)
    try:
        yield
    finally:
        _precision.reset(token)


def pop_precision(description: dict[str, Any]) -> Precision:
    """Take the recorded CPU precision out of a model.json's fields. Without one, it is fp32.

    Up to format 3, it stood in each backbone's settings, and only if it was bf16.
    """
    recorded = [description.pop(PRECISION_KEY, "fp32")]
    pending: list[Any] = [description]
    while pending:
        match pending.pop():
            case {"name": _, "pretrained": _} as backbone:
                recorded.append(backbone.pop(PRECISION_KEY, "fp32"))
            case dict(section):
                pending += section.values()
            case list(items):
                pending += items
    return "bf16" if "bf16" in recorded else "fp32"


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
    """The `device` of a job with these resources, whose CPU precision and processes this sets too.

    Call it before anything uses CUDA or builds a backbone. A job that was given a GPU must use it,
    so for that job `auto` is `cuda`.
    """
    job_processes.set(processes := resources.get(PROCESSES_KEY) or 1)
    if not resources.get("gpu") and "gpu" not in (resources.get("gres") or ""):
        device = "cpu"
    elif resources.get("gpu_slot") and processes == 1 and len(gpus := usable_gpus(device)) > 1:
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
