"""A backbone's starting weights, fetched once so that training needs no network."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from cxrgen.errors import CxrgenError
from cxrgen.models.backbone_names import REPACKAGED, is_transformers
from cxrgen.models.backbones import create_network
from cxrgen.models.settings import BackboneSettings
from cxrgen.training.weights import save_weights


def store_backbone(settings: BackboneSettings, path: Path) -> None:
    """From the user's file or the Hugging Face hub; seeded random if not `pretrained`."""
    try:
        source = _source(settings)
        network = _load(settings, source, seed=0)
        if source:
            # timm skips whatever a file lacks, and those weights then differ from seed to seed.
            other = _load(settings, source, seed=1).state_dict()
            for name, weight in network.named_parameters():
                if not torch.equal(weight, other[name]):
                    raise ValueError(f"the file holds no '{name}'")
    except CxrgenError:
        raise
    except Exception as error:  # The hub client, timm and torch each raise their own kinds.
        origin = settings.weights or "the Hugging Face hub"
        way_out = "`weights` to a .safetensors or .pth file"
        if is_transformers(settings.name):
            way_out = "`name` to a folder with the whole checkpoint"
        raise CxrgenError(
            f"The weights of '{settings.name}' could not be loaded from {origin}. Set the "
            f"backbone's {way_out} of this network. ({error})"
        ) from error
    save_weights(network, path)


def _source(settings: BackboneSettings) -> dict[str, Any]:
    """Where timm finds the weights. Empty: in the network's own place."""
    repackaged = REPACKAGED.get(settings.name)
    if not repackaged or not settings.pretrained:
        return {"file": str(settings.weights)} if settings.weights else {}
    from huggingface_hub import hf_hub_download
    from timm.models import load_state_dict

    weights = load_state_dict(
        str(settings.weights or hf_hub_download(repackaged.repository, repackaged.file))
    )
    names = [name for name in weights if name.startswith(repackaged.prefix)]
    if not names:
        raise ValueError(f"the file holds no '{repackaged.prefix}'")
    return {"state_dict": {name.removeprefix(repackaged.prefix): weights[name] for name in names}}


def _load(settings: BackboneSettings, source: dict[str, Any], seed: int) -> nn.Module:
    torch.manual_seed(seed)
    network: nn.Module = create_network(settings, settings.pretrained, source)
    return network
