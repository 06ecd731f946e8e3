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
    """`auto` takes a CUDA GPU if the driver offers one. A GPU that cannot compute is an error."""
    name = setting
    if setting == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
        if name == "cpu" and torch.cuda.device_count():
            logger.warning("Warning: there is a GPU, but CUDA does not start. %s.", _WAY_OUT)
    device = torch.device(name)
    if device.type == "cuda":
        if (device.index or 0) >= torch.cuda.device_count():
            raise CxrgenError(f"device is '{setting}', but PyTorch sees no such GPU. Use 'auto'.")
        try:
            # A card without kernels counts as available, and fails only when it is first used.
            torch.ones(2, device=device).sum().item()
        except RuntimeError as error:
            cause = str(error).strip().partition("\n")[0]
            advice = "Free the GPU" if "out of memory" in cause or "busy" in cause else _WAY_OUT
            raise CxrgenError(
                f"device is '{setting}', but a small sum failed on the GPU: {cause}\n"
                f"{advice}. Or set device to 'cpu'."
            ) from error
    logger.info("Running on %s with %d threads", device, torch.get_num_threads())
    return device
