"""Where the networks run."""

import logging

import torch

from cxrgen.errors import CxrgenError

logger = logging.getLogger(__name__)

_WAY_OUT = (
    f"PyTorch {torch.__version__} may have no kernels for this card, or need a newer driver. "
    "'Older cards and drivers' in docs/install.md says how to install a build that fits"
)


def choose_device(setting: str) -> torch.device:
    """`auto` takes a CUDA GPU if there is one. A GPU that cannot compute is an error."""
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
            advice = "Free the GPU" if "out of memory" in cause or "busy" in cause else _WAY_OUT
            raise CxrgenError(
                f"The job's device is '{name}', but a small sum failed on the GPU: {cause}\n"
                f"{advice}. Or set device to 'cpu'."
            ) from error
    logger.info("Running on %s with %d threads", device, torch.get_num_threads())
    return device
