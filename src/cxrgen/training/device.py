"""Where the networks run."""

import logging

import torch

from cxrgen.errors import CxrgenError

logger = logging.getLogger(__name__)


def choose_device(setting: str) -> torch.device:
    """`auto` takes a CUDA GPU if there is one."""
    if setting == "auto":
        setting = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(setting)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise CxrgenError(f"device is '{setting}', but PyTorch sees no such GPU. Use 'auto'.")
    logger.info("Running on %s with %d threads", device, torch.get_num_threads())
    return device
