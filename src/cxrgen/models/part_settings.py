"""The settings that built-in parts declare. Each part's line in `PARTS` lists its classes.

Users write an encoder's or a decoder's under `generator`, and a reward's in the system's entry.
A system's jobs get only those of the system's parts, so no other setting can retrain it.
"""

from collections import defaultdict
from functools import cache
from typing import Any, Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt, create_model

from cxrgen.models.settings import Dropout
from cxrgen.settings_base import Fraction, Settings


class PartSettings(Settings):
    @classmethod
    def within(cls, settings: Settings) -> Self:
        """Pick these settings out of a blueprint's, or out of a reward's entry."""
        picked = cls.model_validate(settings.model_dump(), extra="ignore")
        if picked.model_dump(exclude_unset=True) != picked.model_dump():
            raise TypeError(f"A part reads {cls.__name__}, so its line in PARTS must declare it.")
        return picked


@cache
def joined(*classes: type[Settings]) -> Any:
    """A class with the settings of all. Sections of the same name are joined in their turn."""
    inherited = {ancestor for cls in classes for ancestor in cls.__mro__[1:]}
    bases = [cls for cls in dict.fromkeys(classes) if cls not in inherited]
    declarations = defaultdict(list)
    for base in bases:
        for name, field in base.model_fields.items():
            declarations[name].append(field.default)
    sections: dict[str, Any] = {}
    for name, defaults in declarations.items():
        if len(defaults) > 1 and all(isinstance(default, Settings) for default in defaults):
            section = joined(*map(type, defaults))
            sections[name] = (section, section())
        elif any(default != defaults[0] for default in defaults):
            raise TypeError(f"Two parts declare the setting '{name}', with different defaults.")
    return create_model(classes[0].__name__, __base__=tuple(bases), **sections)


class StopSettings(PartSettings):
    stop_threshold: Fraction = 0.5


class LrcnSettings(PartSettings):
    lrcn_image_layer: Literal[1, 2] = 2


class CoAttSettings(PartSettings):
    coatt_tags: PositiveInt = 10


class HrgrSettings(PartSettings):
    hrgr_layers: PositiveInt = 2


# Four parts each read some of the section `transformer`. Its defaults are R2Gen's.
class LayerDropout(Settings):
    dropout: Dropout = 0.1


class LayerShape(LayerDropout):
    heads: PositiveInt = 8
    feed_forward: PositiveInt = 512


class EncoderShape(LayerShape):
    encoder_layers: NonNegativeInt = 3


class DecoderShape(LayerShape):
    layers: PositiveInt = 3


class MemoryShape(DecoderShape):
    memory_slots: PositiveInt = 3


class TransformerEncoderSettings(PartSettings):
    transformer: EncoderShape = EncoderShape()


class TransformerDecoderSettings(PartSettings):
    transformer: DecoderShape = DecoderShape()


class R2GenSettings(PartSettings):
    transformer: MemoryShape = MemoryShape()


class LanguageModelSettings(Settings):
    name: str = "distilbert/distilgpt2"  # A GPT-2 on the Hugging Face hub, or its folder.
    frozen_layers: NonNegativeInt = 0  # So many of the lowest neither learn nor see the film.


class Gpt2Settings(PartSettings):
    transformer: LayerDropout = LayerDropout()
    language_model: LanguageModelSettings = LanguageModelSettings()


class FluencySettings(PartSettings):
    fluency_weight: Fraction = 0.5


class ClinicalSettings(PartSettings):
    clinical_weight: NonNegativeFloat = 10


class MovingBaselineSettings(PartSettings):
    baseline_decay: Fraction = 0.95


class IncrementSettings(PartSettings):
    discount: Fraction = 0.95
    greedy_baseline: bool = True


class PlusAdversarialSettings(FluencySettings):
    class_balance: Fraction = 0.75
    discriminator_epochs: PositiveInt = 4
