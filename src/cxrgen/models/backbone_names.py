"""What a backbone's name stands for. Planning reads this without torch."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import content_digest, digest

SMALL_BACKBONE = "small"


@dataclass(frozen=True)
class Repackaged:
    """A network that timm can build, whose weights lie on the hub in another library's file."""

    repository: str
    file: str
    timm_id: str
    size: int
    mean: tuple[float, ...]
    std: tuple[float, ...]
    prefix: str = ""  # What the names of the network's weights start with in the file.
    options: dict[str, Any] = field(default_factory=dict)


def _eva_x(size: str) -> Repackaged:
    return Repackaged(
        "MapleF/eva_x",
        f"eva_x_{size}_patch16_merged520k_mim.pt",
        f"eva02_{size}_patch14_224",
        224,
        (0.49185,) * 3,
        (0.28509,) * 3,
        options={"patch_size": 16, "ref_feat_shape": (14, 14)},
    )


_BIOMEDCLIP = "microsoft/BiomedCLIP-PubMedBERT_256-vit_base_patch16_224"
_BIOVIL = "microsoft/BiomedVLP-BioViL-T"
REPACKAGED = {
    _BIOMEDCLIP: Repackaged(
        _BIOMEDCLIP,
        "open_clip_pytorch_model.bin",
        "vit_base_patch16_224",
        224,
        (0.48145466, 0.4578275, 0.40821073),
        (0.26862954, 0.26130258, 0.27577711),
        "visual.trunk.",
    ),
    _BIOVIL: Repackaged(
        _BIOVIL,
        "biovil_t_image_model_proj_size_128.pt",
        "resnet50",
        448,
        (0.0,) * 3,
        (1.0,) * 3,
        "encoder.encoder.",
    ),
    "MapleF/eva_x": _eva_x("base"),
    "MapleF/eva_x:small": _eva_x("small"),
    "MapleF/eva_x:tiny": _eva_x("tiny"),
}
# The readers of the collections that a backbone was pretrained on, by a part of its name or file.
TRAINED_ON = {
    "rad-dino": ("mimic", "nih", "chexpert-plus"),
    "biovil": ("mimic",),
    "medsiglip": ("mimic",),
    "eva_x": ("mimic", "nih", "chexpert-plus"),
    "densenet121-res224-mimic": ("mimic",),
    "densenet121-res224-nih": ("nih",),
    "densenet121-res224-chex": ("chexpert-plus",),
    "densenet121-res224-all": ("iu", "mimic", "nih", "chexpert-plus"),
}


def timm_id(name: str) -> str:
    """The hub keeps timm's networks under `timm/`."""
    return name.removeprefix("timm/")


def is_transformers(name: str) -> bool:
    """Whether the name is that of a repository on the hub, or a folder, that transformers loads."""
    return "/" in timm_id(name) and name not in REPACKAGED


def network_code(name: str) -> list[str]:
    """The classes that only this kind of backbone runs, as `module:Class`."""
    if name == SMALL_BACKBONE:
        return ["cxrgen.models.backbones:SmallNetwork"]
    return ["cxrgen.models.hub_network:HubNetwork"] if is_transformers(name) else []


def network_recipe(name: str) -> str | None:
    """A digest of what shapes a network beside its code and weights, if anything does."""
    if name in REPACKAGED:
        return digest(asdict(REPACKAGED[name]))
    configs = sorted(Path(name).glob("*.json")) if is_transformers(name) else []
    return content_digest(*configs) if configs else None


def unknown_backbone(name: str, timm_ids: Iterable[str]) -> CxrgenError:
    close = get_close_matches(name, timm_ids)
    advice = f" Did you mean {' or '.join(close)}?" if close else ""
    return CxrgenError(
        f"The backbone '{name}' is neither 'small', a timm id, nor a model on the Hugging Face "
        f"hub, which is written as owner/name.{advice}"
    )
