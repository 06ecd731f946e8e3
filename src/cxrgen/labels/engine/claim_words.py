"""The layout of the word lists by which a report's statements are compared."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from cxrgen.bundle import RESOURCES
from cxrgen.labels.engine.rule_files import OTHER, Phrases, Words
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.settings_base import Settings

CLAIM_WORDS = RESOURCES / "contradictions.yaml"


def _known(name: str) -> str:
    if name not in (*OBSERVATIONS, OTHER):
        raise ValueError(f"'{name}' is not an observation")
    return name


Observation = Annotated[str, AfterValidator(_known)]


class Normality(Settings):
    """A way to call an organ normal, and the details of each observation that this denies."""

    subjects: Phrases = ()
    states: Phrases = ()
    phrases: Phrases = ()
    denies: dict[Observation, frozenset[str]]


class ClaimWords(Settings):
    version: Literal[1]
    empty: Words
    masks: Words
    details: dict[str, Phrases]
    implies: dict[str, Words]
    presumed: dict[str, Phrases]
    spreading: Words
    places: dict[str, dict[str, Phrases]]
    false_places: Phrases
    exceptions: Phrases
    asides: Phrases
    introducers: Words
    unjudged: frozenset[Observation]
    covers: dict[Observation, list[Observation]]
    normal: list[Normality]
    other_subjects: Phrases
    false_states: Phrases
