"""Any network of timm's, without its classifier."""

from typing import Any

from torch import nn

from cxrgen.errors import CxrgenError
from cxrgen.models.networks.names import REPACKAGED, timm_id
from cxrgen.models.settings import SMALL_BACKBONE, BackboneSettings


def timm_network(settings: BackboneSettings, pretrained: bool, source: dict[str, Any]) -> Any:
    """`source` says where the weights are, if not in timm's own place."""
    import timm  # Late: it takes seconds, which each of the demo's many jobs would pay.

    name, options, reads = timm_id(settings.name), dict[str, Any](), dict[str, Any]()
    if own := REPACKAGED.get(settings.name):
        name, options = own.timm_id, dict(own.options)
        reads = {"input_size": (3, own.size, own.size), "fixed_input_size": True}
        reads |= {"mean": own.mean, "std": own.std}
        source = source | {"custom_load": False}
    elif not timm.is_model(name):
        raise CxrgenError(f"Backbone '{name}' is neither '{SMALL_BACKBONE}' nor a timm id.")
    # These can take any size, and so read the cohort's.
    if name.startswith("vit_") and "relpos" not in name and not own:
        reads = {"fixed_input_size": False}
        options |= {"dynamic_img_size": True, "dynamic_img_pad": True}
    options |= {"pretrained": pretrained, "pretrained_cfg_overlay": source or None}
    network: Any
    if not settings.frozen:
        network = timm.create_model(name, num_classes=0, **options)
    else:
        network = _frozen(name, settings.stages, options)
    network.pretrained_cfg = network.pretrained_cfg | reads
    return network


def _frozen(name: str, stages: int, options: dict[str, Any]) -> nn.Module:
    import timm

    try:
        last = tuple(range(-stages, 0))
        return timm.create_model(name, features_only=True, out_indices=last, **options)
    except (AssertionError, IndexError) as error:
        raise CxrgenError(f"'{name}' has fewer than {stages} stages.") from error
