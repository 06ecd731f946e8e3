"""Weights on disk, as safetensors."""

import zlib
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from cxrgen.artifacts.arrays import CHECKSUM_KEY
from cxrgen.artifacts.atomic import atomic_path, unwritable
from cxrgen.artifacts.parquet import VERSION_KEY
from cxrgen.artifacts.versioned import check_version
from cxrgen.errors import CxrgenError

FORMAT_VERSION = 1
WEIGHTS_FILE = "weights.safetensors"


def save_weights(module: nn.Module, path: Path) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in module.state_dict().items()}
    metadata = {VERSION_KEY.decode(): str(FORMAT_VERSION), CHECKSUM_KEY: checksum_of(tensors)}
    with atomic_path(path) as draft:
        draft.touch()
        mode = draft.stat().st_mode  # The umask's. safetensors makes its file private.
        try:
            save_file(tensors, draft, metadata=metadata)
        except SafetensorError as error:
            raise unwritable(path, error) from error
        draft.chmod(mode)


def load_weights(module: nn.Module, path: Path, renamed: Mapping[str, str] | None = None) -> None:
    """`renamed` has today's name for each that an earlier release wrote."""
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
        check_version(path, int(metadata[VERSION_KEY.decode()]), FORMAT_VERSION)
        tensors = load_file(path)
        if checksum_of(tensors) != metadata[CHECKSUM_KEY]:
            raise RuntimeError("its checksum does not match")
        module.load_state_dict({(renamed or {}).get(name, name): tensors[name] for name in tensors})
    except (OSError, SafetensorError, RuntimeError, KeyError, TypeError) as error:
        raise CxrgenError(
            f"{path} is damaged or belongs to another model. Copy or train it again. ({error})"
        ) from error


def checksum_of(tensors: Mapping[str, Tensor]) -> str:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, checksum)
    return str(checksum)
