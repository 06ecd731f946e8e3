"""Weights on disk, as safetensors."""

from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.parquet import VERSION_KEY, check_version
from cxrgen.errors import CxrgenError

FORMAT_VERSION = 1


def save_weights(module: nn.Module, path: Path) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in module.state_dict().items()}
    with atomic_path(path) as draft:
        save_file(tensors, draft, metadata={VERSION_KEY.decode(): str(FORMAT_VERSION)})


def load_weights(module: nn.Module, path: Path) -> None:
    try:
        with safe_open(path, "pt") as file:
            check_version(path, int(file.metadata()[VERSION_KEY.decode()]), FORMAT_VERSION)
        module.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError, KeyError, TypeError) as error:
        raise CxrgenError(
            f"{path} is damaged or belongs to another model. Copy or train it again. ({error})"
        ) from error
