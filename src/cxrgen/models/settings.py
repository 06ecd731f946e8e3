"""The shapes of the networks. The defaults are those of Hou et al."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from cxrgen.models.backbone_names import SMALL_BACKBONE, is_transformers
from cxrgen.settings_base import Settings, UserPath

ImageSize = Annotated[int, Field(ge=32)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


class HubDescription(Settings):
    """All that is needed to build a transformers backbone, and to prepare its input."""

    config: str  # As JSON.
    size: PositiveInt
    mean: tuple[float, ...]
    std: tuple[float, ...]


class BackboneSettings(Settings):
    name: str
    pretrained: bool = True
    weights: UserPath | None = None
    frozen: bool = False
    stages: PositiveInt = 2
    grid: PositiveInt = 1
    # A model folder fills this in. It is left out while empty, so that it is in no file's name.
    hub: HubDescription | None = Field(default=None, exclude_if=lambda hub: hub is None)

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if self.name == SMALL_BACKBONE and (self.pretrained or self.frozen):
            raise ValueError("the small backbone needs pretrained: false and frozen: false")
        if self.weights and not self.pretrained:
            raise ValueError("a weights file needs pretrained: true")
        if self.weights and is_transformers(self.name):
            raise ValueError("a transformers model takes no weights file: give its folder as name")
        return self


def _frozen(backbone: BackboneSettings) -> BackboneSettings:
    if not backbone.frozen:
        raise ValueError("this backbone is never trained, so it needs frozen: true")
    return backbone


FrozenBackboneSettings = Annotated[BackboneSettings, AfterValidator(_frozen)]


class MlcModel(Settings):
    backbone: BackboneSettings = BackboneSettings(name="vgg16.tv_in1k")
    dropout: Dropout = 0
    class_weights: Literal["balanced", "as-printed"] = "balanced"


class Gpt2Shape(Settings):
    """The sizes of a pretrained GPT-2. They are read from it, and kept in the model's folder."""

    size: PositiveInt
    layers: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    positions: PositiveInt
    epsilon: float


class Decoding(Settings):
    """How a trained word loop chooses its words. The defaults are greedy decoding."""

    beam: Annotated[int, Field(ge=1, le=64)] = 1
    # A finished draft's log-probability is divided by its length to this power.
    length_penalty: Annotated[float, Field(ge=0, le=10)] = 0
    no_repeat: NonNegativeInt = 0  # No run of so many tokens comes twice. 0 bans none.
    min_length: NonNegativeInt = 0  # Tokens, with full stops, before a flat decoder may stop.


class GeneratorModel(Settings):
    """What every encoder and decoder shares. A part's further settings are in part_settings.py."""

    backbone: BackboneSettings = BackboneSettings(name="resnet152.tv_in1k")
    size: PositiveInt = 512
    visual_dropout: Dropout = 0
    word_dropout: Dropout = 0
    max_sentences: PositiveInt = 10
    max_words: PositiveInt = 50
    drop_repeats: bool = False
