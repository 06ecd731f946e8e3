"""The layout of the findings' lexicon, checked as it is read."""

from functools import cache
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cxrgen.bundle import RESOURCES
from cxrgen.labels.engine.rule_files import NeutralTerms, Phrases, Rule, Words, read_rule_file
from cxrgen.settings_base import Settings

FINDING_RULES = RESOURCES / "findings"
DEVICES = "devices"

Side = Literal["left", "right", "bilateral"]
Zone = Literal["upper", "middle", "lower"]
Size = Literal["small", "moderate", "large"]
Change = Literal["worse", "same", "better"]
Gravity = Literal["critical", "major", "moderate", "minor", "incidental"]


class FindingDefinition(Settings):
    # Its part of the chest. In the lungs and pleura, neighbours in a sentence share a place.
    region: str
    gravity: Gravity  # Its weight in `finding_f1`.
    # The details that a report can give. With `diameter`, a measurement gives the size.
    has: frozenset[Literal["side", "zone", "size", "diameter"]] = frozenset()
    # The labeler's observation that stands in for it, where the labeler alone knows the wording.
    observation: str | None = None
    # Whether advice and history state it too: "retraction is recommended", "he underwent CABG".
    unless_denied: bool = False
    rules: list[Rule]  # As the labeler's, but for `yields`.


class Relation(Settings):
    """The `credit` that `finding` earns for any of those in `to`, and they for it."""

    credit: Annotated[float, Field(gt=0, lt=1)]
    finding: str
    to: list[str]


class Lexicon(NeutralTerms):
    findings: dict[str, FindingDefinition]
    related: list[Relation]

    @model_validator(mode="after")
    def _relations_are_of_findings(self) -> Self:
        names = {name for relation in self.related for name in (relation.finding, *relation.to)}
        if unknown := names - self.findings.keys():
            raise ValueError(f"`related` names what is no finding: {', '.join(sorted(unknown))}")
        return self


class ModifierFile(Settings):
    side: dict[Side, Phrases]
    implied_side: dict[Side, Phrases]
    zone: dict[Zone, Phrases]
    size: dict[Size, Phrases]
    change: dict[Change, Phrases]
    ignored: Phrases
    false_changes: Phrases
    pronouns: Words
    bare_denial: Words


@cache
def lexicon() -> Lexicon:
    return read_rule_file(FINDING_RULES / "lexicon.yaml", Lexicon)
