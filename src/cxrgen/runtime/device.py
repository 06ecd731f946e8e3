"""Where the networks run, and in which precision. Neither is part of any key.

Only `choose_device` imports torch, so that planning can use the rest.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cxrgen.errors import CxrgenError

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
                "PyTorch's build for CUDA (docs/install.md). Or set device to 'cpu'."
            )
        try:
            # A card without kernels counts as available, and fails only when it is first used.
            torch.ones(2, device=device).sum().item()
        except RuntimeError as error:
            cause = str(error).strip().partition("\n")[0]
            advice = (
                f"PyTorch {torch.__version__} may have no kernels for this card, or need a newer "
                "driver. 'Older cards and drivers' in docs/install.md says how to install a build "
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
