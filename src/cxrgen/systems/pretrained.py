"""A backbone's starting weights, fetched once so that training needs no network."""

from pathlib import Path

import torch

from cxrgen.errors import CxrgenError
from cxrgen.models.backbones import create_network
from cxrgen.models.settings import BackboneSettings
from cxrgen.systems.weights import save_weights


def store_backbone(settings: BackboneSettings, path: Path) -> None:
    """From the user's file or the Hugging Face hub; seeded random if not `pretrained`."""
    torch.manual_seed(0)
    overlay = {"file": str(settings.weights)} if settings.weights else None
    try:
        network = create_network(
            settings, pretrained=settings.pretrained, pretrained_cfg_overlay=overlay
        )
    except CxrgenError:
        raise
    except Exception as error:  # The hub client, timm and torch each raise their own kinds.
        origin = settings.weights or "the Hugging Face hub"
        raise CxrgenError(
            f"The weights of '{settings.name}' could not be loaded from {origin}. Set the "
            f"backbone's `weights` to a .safetensors or .pth file of this network. ({error})"
        ) from error
    save_weights(network, path)
