"""A system's entry in the settings: its parts, or the system that it goes on from."""

from typing import Annotated, Any

from pydantic import AfterValidator, Discriminator, Tag

from cxrgen.settings_base import Fraction, Settings
from cxrgen.systems.parts import PARTS, PartKind


def _known(kind: PartKind) -> AfterValidator:
    def check(name: str) -> str:
        if name not in PARTS[kind]:
            raise ValueError(f"no {kind} is called '{name}'; choose from {', '.join(PARTS[kind])}")
        return name

    return AfterValidator(check)


class SupervisedSystem(Settings):
    """Trained by cross-entropy."""

    encoder: Annotated[str, _known("encoder")] = "two-branch"
    decoder: Annotated[str, _known("decoder")] = "hierarchical"


class ReinforcedSystem(Settings):
    """The `base` system, trained further by policy gradient."""

    base: str
    reward: Annotated[str, _known("reward")] = "adversarial"
    fluency_weight: Fraction = 0.5


def _system_kind(entry: Any) -> str:
    has_base = "base" in entry if isinstance(entry, dict) else hasattr(entry, "base")
    return "[reinforced]" if has_base else "[supervised]"


SystemSettings = Annotated[
    Annotated[SupervisedSystem, Tag("[supervised]")]
    | Annotated[ReinforcedSystem, Tag("[reinforced]")],
    Discriminator(_system_kind),
]
