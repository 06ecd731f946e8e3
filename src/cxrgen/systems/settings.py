"""A system's entry in the settings: its parts, the system that it goes on from, or a floor."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Discriminator,
    Field,
    NonNegativeFloat,
    Tag,
    ValidationInfo,
    model_validator,
)

from cxrgen.plugins.part import Part, PartKind
from cxrgen.settings_base import Fraction, Settings
from cxrgen.systems.parts import PARTS, TEMPLATES


def _known(kind: PartKind) -> AfterValidator:
    def check(name: str, entry: ValidationInfo) -> str:
        if name not in PARTS[kind] and kind not in entry.data.get("plugged", {}):
            known = ", ".join(PARTS[kind])
            raise ValueError(f"no {kind} is called '{name}'; choose from {known} or a plug-in's")
        return name

    return AfterValidator(check)


class Entry(Settings):
    # Never dumped: what a system is compared with must not retrain it.
    against: list[str] = Field(default=[], exclude=True)
    # Those of its parts that come from `plugins`. The loader fills this in.
    plugged: dict[PartKind, Part] = Field(default={})

    def part(self, kind: PartKind) -> Part:
        return self.plugged.get(kind) or PARTS[kind][getattr(self, kind)]

    @property
    def parts(self) -> list[Part]:
        """Those that this entry itself names."""
        return []

    def needs(self, what: str) -> bool:
        return any(what in part.needs for part in self.parts)


class SupervisedSystem(Entry):
    """Trained by cross-entropy."""

    encoder: Annotated[str, _known("encoder")] = "two-branch"
    decoder: Annotated[str, _known("decoder")] = "hierarchical"

    @property
    def parts(self) -> list[Part]:
        return [self.part("encoder"), self.part("decoder")]

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        encoder, decoder = self.parts
        if lacking := [need for need in decoder.needs if need not in (*encoder.gives, TEMPLATES)]:
            raise ValueError(
                f"the decoder '{self.decoder}' reads {' and '.join(lacking)}, "
                f"which the encoder '{self.encoder}' does not give"
            )
        return self


class ReinforcedSystem(Entry):
    """The `base` system, trained further by policy gradient."""

    base: str
    reward: Annotated[str, _known("reward")] = "adversarial"
    fluency_weight: Fraction = 0.5
    clinical_weight: NonNegativeFloat = 10
    baseline_decay: Fraction = 0.95
    discount: Fraction = 0.95
    greedy_baseline: bool = True

    @property
    def parts(self) -> list[Part]:
        return [self.part("reward")]

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        read = {*Entry.model_fields, "base", "reward", *self.parts[0].options}
        for name, field in type(self).model_fields.items():
            if name not in read and getattr(self, name) != field.default:
                raise ValueError(f"the reward '{self.reward}' does not read {name}")
        return self


class MaskedSystem(Entry):
    """The `base` system, with the sentences that it generated left out."""

    base: str
    keep: Literal["retrieved"]


class FloorSystem(Entry):
    """Gives training reports as they are: a score that a trained system has to beat."""

    floor: Literal["constant", "random", "nearest"]


class GroundedSystem(Entry):
    """States the findings that it sees in radiologists' wording. Its settings are the cohort's."""

    method: Literal["grounded"]


def _system_kind(entry: Any) -> str:
    keys = entry if isinstance(entry, dict) else getattr(entry, "__dict__", {})
    marks = ("floor", "method", "keep", "base")
    return next((f"[{key}]" for key in marks if key in keys), "[parts]")


SystemSettings = Annotated[
    Annotated[SupervisedSystem, Tag("[parts]")]
    | Annotated[ReinforcedSystem, Tag("[base]")]
    | Annotated[MaskedSystem, Tag("[keep]")]
    | Annotated[GroundedSystem, Tag("[method]")]
    | Annotated[FloorSystem, Tag("[floor]")],
    Discriminator(_system_kind),
]
