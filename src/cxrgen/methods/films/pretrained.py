"""A backbone's starting weights, fetched once so that training needs no network."""

from pathlib import Path

import torch
from torch import nn

from cxrgen.errors import CxrgenError
from cxrgen.models.backbones import create_network
from cxrgen.models.settings import BackboneSettings
from cxrgen.training.weights import save_weights


def store_backbone(settings: BackboneSettings, path: Path) -> None:
    """From the user's file or the Hugging Face hub; seeded random if not `pretrained`."""
    try:
        network = _load(settings, seed=0)
        if settings.weights:
            # timm skips whatever a file lacks, and those weights then differ from seed to seed.
            other = _load(settings, seed=1).state_dict()
            for name, weight in network.named_parameters():
                if not torch.equal(weight, other[name]):
                    raise ValueError(f"the file holds no '{name}'")
    except CxrgenError:
        raise
    except Exception as error:  # The hub client, timm and torch each raise their own kinds.
        origin = settings.weights or "the Hugging Face hub"
        raise CxrgenError(
            f"The weights of '{settings.name}' could not be loaded from {origin}. Set the "
            f"backbone's `weights` to a .safetensors or .pth file of this network. ({error})"
        ) from error
    save_weights(network, path)


def _load(settings: BackboneSettings, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    overlay = {"file": str(settings.weights)} if settings.weights else None
    network: nn.Module = create_network(
        settings, pretrained=settings.pretrained, pretrained_cfg_overlay=overlay
    )
    return network
