"""Weights on disk, as safetensors."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from cxrgen.artifacts.atomic import atomic_path, unwritable
from cxrgen.artifacts.parquet import VERSION_KEY
from cxrgen.artifacts.versioned import check_version
from cxrgen.errors import CxrgenError
from cxrgen.models.backbones import FrozenBackbone
from cxrgen.runtime.store.entries import BACKBONE_FILE, CHECKSUM_KEY

# Only a file that names frozen backbones has version 2, so that the others keep their digests.
FORMAT_VERSION = 2
WEIGHTS_FILE = "weights.safetensors"
_BACKBONES_KEY = "cxrgen.backbones"  # The digest of each one's file, by its tensors' prefix.


def save_weights(module: nn.Module, path: Path) -> None:
    """Each frozen backbone inside `module` gets a file beside `path`, which models can share."""
    tensors, backbones = tensors_of(module), {}
    metadata = {VERSION_KEY.decode(): "1", CHECKSUM_KEY: checksum_of(tensors)}
    for name, part in module.named_modules(remove_duplicate=False):
        if name and isinstance(part, FrozenBackbone):
            prefix, content = f"{name}.network.", hashlib.sha256()
            for key in sorted(part.network.state_dict()):
                content.update(_bytes_of(tensors.pop(prefix + key)))
            backbones[prefix] = content.hexdigest()[:16]
            save_weights(part.network, path.with_name(BACKBONE_FILE.format(backbones[prefix])))
    if backbones:
        metadata |= {
            VERSION_KEY.decode(): str(FORMAT_VERSION),
            _BACKBONES_KEY: json.dumps(backbones),
        }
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
    tensors = _read(path)
    with _blaming(path):
        module.load_state_dict({(renamed or {}).get(name, name): tensors[name] for name in tensors})


def tensors_of(module: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.cpu().contiguous() for name, tensor in module.state_dict().items()}


def checksum_of(tensors: Mapping[str, Tensor]) -> str:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(_bytes_of(tensors[name]), checksum)
    return str(checksum)


def _read(path: Path) -> dict[str, Tensor]:
    with _blaming(path):
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
        check_version(path, int(metadata[VERSION_KEY.decode()]), FORMAT_VERSION)
        tensors = load_file(path)
        for prefix, content in json.loads(metadata.get(_BACKBONES_KEY, "{}")).items():
            backbone = _read(path.with_name(BACKBONE_FILE.format(content)))
            tensors |= {prefix + name: tensor for name, tensor in backbone.items()}
        if checksum_of(tensors) != metadata[CHECKSUM_KEY]:
            raise RuntimeError("its checksum does not match")
    return tensors


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise CxrgenError(
            f"{path} is damaged or belongs to another model. Copy or train it again. ({error})"
        ) from error


def _bytes_of(tensor: Tensor) -> memoryview:
    return tensor.reshape(-1).view(torch.uint8).numpy().data
