"""The shapes of the networks. The defaults are those of Hou et al."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from cxrgen.settings_base import Fraction, Settings, UserPath

SMALL_BACKBONE = "small"

ImageSize = Annotated[int, Field(ge=32)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


class BackboneSettings(Settings):
    name: str
    pretrained: bool = True
    weights: UserPath | None = None
    frozen: bool = False
    stages: PositiveInt = 2
    grid: PositiveInt = 1

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if self.name == SMALL_BACKBONE and (self.pretrained or self.frozen):
            raise ValueError("the small backbone needs pretrained: false and frozen: false")
        if self.weights and not self.pretrained:
            raise ValueError("a weights file needs pretrained: true")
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


class GeneratorModel(Settings):
    backbone: BackboneSettings = BackboneSettings(name="resnet152.tv_in1k")
    size: PositiveInt = 512
    visual_dropout: Dropout = 0
    word_dropout: Dropout = 0
    max_sentences: PositiveInt = 10
    max_words: PositiveInt = 50
    stop_threshold: Fraction = 0.5
    drop_repeats: bool = False
    lrcn_image_layer: Literal[1, 2] = 2
    coatt_tags: PositiveInt = 10
    hrgr_layers: PositiveInt = 2
