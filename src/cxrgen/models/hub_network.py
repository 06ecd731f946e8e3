"""Any vision model of the transformers library, behind the part of timm's interface in use."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from cxrgen.errors import CxrgenError
from cxrgen.models.settings import BackboneSettings, HubDescription
from cxrgen.runtime.extras import require_extra

# A checkpoint for classifying lacks these, and no feature depends on them.
_UNUSED = ("pooler", "mask_token")


@dataclass(frozen=True)
class StageInfo:
    info: list[int]  # The channels of every stage.
    wanted: int

    def channels(self) -> list[int]:
        return self.info[-self.wanted :]


class HubNetwork(nn.Module):
    """A stage is one of the model's hidden states: a layer's of a ViT, a stage's of a CNN."""

    def __init__(self, settings: BackboneSettings, pretrained: bool) -> None:
        super().__init__()
        require_extra("transformers", f"The backbone '{settings.name}'")
        description, self.frozen = settings.hub or describe(settings.name), settings.frozen
        shape = (len(description.mean), description.size, description.size)
        self.pretrained_cfg = {
            "mean": description.mean,
            "std": description.std,
            "input_size": shape,
            "fixed_input_size": True,
        }
        self.model = (
            _pretrained(settings.name, description) if pretrained else _random(description.config)
        )
        self.feature_info = StageInfo(list(_channels(description.config, shape)), settings.stages)
        self.num_features = self.head_hidden_size = self.feature_info.info[-1]
        if self.frozen and settings.stages > len(self.feature_info.info):
            raise CxrgenError(f"'{settings.name}' has only {len(self.feature_info.info)} stages.")

    def forward_features(self, images: Tensor) -> Tensor:
        return _stages(self.model, images)[-1]

    def forward(self, images: Tensor) -> list[Tensor] | Tensor:
        """The last stages if it is frozen, and otherwise the mean of the very last."""
        stages = _stages(self.model, images)
        if self.frozen:
            return stages[-self.feature_info.wanted :]
        return stages[-1].mean(dim=(2, 3) if stages[-1].dim() == 4 else 1)


@cache
def describe(name: str) -> HubDescription:
    """Read the model's config from its folder or the hub. A cached one needs no network."""
    with suppress(OSError, ValueError):
        return _describe(name, local_files_only=True)
    try:
        return _describe(name)
    except (OSError, ValueError) as error:
        raise CxrgenError(
            f"The backbone '{name}' is no vision model that transformers can load, from a folder "
            f"or from the Hugging Face hub. ({error})"
        ) from error


def _describe(name: str, **options: bool) -> HubDescription:
    from transformers import AutoConfig, AutoImageProcessor

    config = AutoConfig.from_pretrained(name, trust_remote_code=False, **options)
    config = getattr(config, "vision_config", config)  # The image tower of CLIP or SigLIP.
    given = AutoImageProcessor.from_pretrained(name, trust_remote_code=False, **options).to_dict()
    sizes = given["crop_size" if given.get("do_center_crop") else "size"]
    channels = getattr(config, "num_channels", 3)
    mean, std = (
        tuple(
            torch.tensor(given[key] if given.get("do_normalize") else plain, device="cpu")
            .expand(channels)
            .tolist()
        )
        for key, plain in (("image_mean", 0.0), ("image_std", 1.0))
    )
    fields = {key: value for key, value in config.to_dict().items() if key != "_name_or_path"}
    if config.model_type == "vit_mae":
        fields["mask_ratio"] = 0.0
    size = sizes.get("height") or sizes["shortest_edge"]
    return HubDescription(config=json.dumps(fields, sort_keys=True), size=size, mean=mean, std=std)


def _config(text: str) -> Any:
    from transformers import AutoConfig

    # A config can name an attention kernel, which is code from the hub too.
    return AutoConfig.for_model(**json.loads(text) | {"attn_implementation": None})


def _random(config: str) -> nn.Module:
    from transformers import AutoModel

    model: nn.Module = AutoModel.from_config(
        _config(config), dtype=torch.float32, trust_remote_code=False
    )
    return model


def _pretrained(name: str, description: HubDescription) -> nn.Module:
    from transformers import AutoModel

    model: nn.Module
    model, loading = AutoModel.from_pretrained(
        name,
        config=_config(description.config),
        dtype=torch.float32,
        output_loading_info=True,
        trust_remote_code=False,
    )
    if lacking := [key for key in loading["missing_keys"] if not any(map(key.count, _UNUSED))]:
        raise ValueError(f"its checkpoint holds no '{min(lacking)}'")
    return model


@cache
def _channels(config: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Each stage's channels. Configs name them in many ways, so a meta-device pass finds them."""
    with torch.device("meta"), torch.no_grad(), torch.random.fork_rng(devices=[]):
        stages = _stages(_random(config).eval(), torch.empty(1, *shape))
    return tuple(stage.shape[1 if stage.dim() == 4 else 2] for stage in stages)


def _stages(model: Any, images: Tensor) -> list[Tensor]:
    options = {}
    if model.config.model_type == "vit_mae":  # It would shuffle the patches.
        patches = (images.shape[-1] // model.config.patch_size) ** 2
        options["noise"] = torch.arange(patches, device=images.device).expand(len(images), -1)
    output = model(pixel_values=images, output_hidden_states=True, **options)
    return [*output.hidden_states[:-1], output.last_hidden_state]
