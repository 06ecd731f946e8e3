"""The layout of the labeler's rule files and the MeSH lexicon, checked as they are read."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar, cast

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from cxrgen.artifacts.yaml_text import parse_yaml
from cxrgen.bundle import RESOURCES
from cxrgen.errors import CxrgenError
from cxrgen.labels.engine.phrases import PhraseIndex, expand, split_words
from cxrgen.labels.observations import NO_FINDING, OBSERVATIONS
from cxrgen.settings_base import Settings

DEFAULT_RULES = RESOURCES / "labeler"
DEFAULT_LEXICON = RESOURCES / "mesh" / "lexicon.yaml"

# Abnormalities outside the 14 observations. Their one effect is to block No Finding.
OTHER = "Other Abnormality"

Wordings = tuple[tuple[str, ...], ...]
File = TypeVar("File", bound=BaseModel)


def _wordings(value: object) -> Wordings:
    entries = value if isinstance(value, list) else [value]
    wordings: dict[tuple[str, ...], None] = {}
    for entry in entries:
        if not isinstance(entry, str):
            raise ValueError(f"expected phrases, not {entry!r}; put words such as 'no' in quotes")
        for phrase in filter(str.strip, entry.split(",")):
            for wording in expand(" ".join(phrase.split())):
                words = tuple(split_words(f" {wording} "))
                if not words:
                    raise ValueError(f"'{phrase.strip()}' can stand for no word at all")
                wordings[words] = None
    return tuple(wordings)


def _single_words(value: object) -> frozenset[str]:
    wordings = _wordings(value)
    for words in wordings:
        if len(words) > 1:
            raise ValueError(f"this list takes single words, not '{' '.join(words)}'")
    return frozenset(words[0] for words in wordings)


def _known_observation(name: str) -> str:
    known = [name for name in (*OBSERVATIONS, OTHER) if name != NO_FINDING]
    if name not in known:
        raise ValueError(f"'{name}' is not one of: {', '.join(known)}")
    return name


Observation = Annotated[str, AfterValidator(_known_observation)]
Phrases = Annotated[Wordings, PlainValidator(_wordings)]
Words = Annotated[frozenset[str], PlainValidator(_single_words)]


class CueGroup(Settings):
    """Cues by where they stand relative to the mention."""

    before: Phrases = ()
    after: Phrases = ()
    either: Phrases = ()


class AsideWords(Settings):
    """What marks a clause that names a finding without reporting on it."""

    generalisations: Phrases = ()
    definitions: Phrases = ()
    searches: Phrases = ()
    searched: Phrases = ()
    search_verbs: Phrases = ()
    obstacles: Phrases = ()
    looking: Phrases = ()
    causes: Words = frozenset()
    sides: Words = frozenset()
    anchors: Words = frozenset()
    subtleties: Words = frozenset()
    any_film: Words = frozenset()


class CueFile(Settings):
    denial: CueGroup = CueGroup()
    resolution: CueGroup = CueGroup()
    removal: CueGroup = CueGroup()
    doubt: CueGroup = CueGroup()
    inference: CueGroup = CueGroup()
    hypothesis: CueGroup = CueGroup()
    false_cues: Phrases = ()
    asides: AsideWords = AsideWords()


class Joints(Settings):
    stop: Phrases = ()
    relative: Phrases = ()
    attachment: Phrases = ()
    alternative: Phrases = ()
    addition: Phrases = ()
    comma: Phrases = ()


class Answers(Settings):
    """What a checklist or table has after a finding's name."""

    present: Phrases = ()
    absent: Phrases = ()
    uncertain: Phrases = ()
    blank: Phrases = ()


class GrammarFile(Settings):
    joints: Joints = Joints()
    landmarks: Phrases = ()
    definites: Phrases = ()
    unchanged: Phrases = ()
    explanations: Phrases = ()
    examples: Phrases = ()
    singular_verbs: Words = frozenset()
    other_verbs: Words = frozenset()
    transitive_verbs: Words = frozenset()
    showing_verbs: Words = frozenset()
    general_nouns: Words = frozenset()
    sightings: Words = frozenset()
    openers: Words = frozenset()
    weak_openers: Words = frozenset()
    prepositions: Words = frozenset()
    fillers: Words = frozenset()
    history_headers: Phrases = ()
    disclaimer_headers: Phrases = ()
    report_headers: Phrases = ()
    history_openers: Phrases = ()
    denying_headers: Phrases = ()
    answers: Answers = Answers()
    verdicts: Words = frozenset()
    ratios: Phrases = ()


class EvidenceFile(Settings):
    places: Words = frozenset()
    topics: Words = frozenset()
    denials: Words = frozenset()
    harmless: Words = frozenset()
    remarks: Words = frozenset()
    pointers: Words = frozenset()
    endings: Words = frozenset()
    foreign: Words = frozenset()
    refusals: Phrases = ()
    alarms: Words = frozenset()
    normalities: Words = frozenset()
    negations: Phrases = ()
    views: Words = frozenset()
    poor_films: Phrases = ()
    technique: Words = frozenset()
    wholes: Words = frozenset()


class Rule(Settings):
    """Phrases that name a finding, or subjects with the states that describe them."""

    phrases: Phrases = ()
    unless_near: Words = frozenset()
    only_near: Words = frozenset()
    places: Phrases = ()
    sites: Words = frozenset()
    yields: bool = False
    means: Literal["present", "uncertain", "absent"] = "present"
    subjects: Phrases = ()
    abnormal: Phrases = ()
    borderline: Phrases = ()
    normal: Phrases = ()

    @cached_property
    def place_index(self) -> PhraseIndex[None]:
        return PhraseIndex({None: self.places})

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.phrases) == bool(self.subjects):
            raise ValueError("a rule needs either `phrases` or `subjects`")
        if bool(self.subjects) != bool(self.abnormal or self.borderline or self.normal):
            raise ValueError("`subjects` go with `abnormal`, `borderline` or `normal` states")
        return self


class NeutralTerms(Settings):
    """The phrases of a lexicon that name no finding."""

    anatomy: Phrases = ()
    neutral_states: Phrases = ()
    ignored: Phrases = ()


class ObservationFile(NeutralTerms):
    observations: dict[Observation, list[Rule]]


def _plain_heading(heading: str) -> str:
    if not heading.strip() or ";" in heading:
        raise ValueError("a heading cannot be blank or hold ';', which joins headings in output")
    return heading


class Descriptor(Settings):
    id: Annotated[str, Field(pattern=r"^D\d{6}(\d{3})?$")]
    phrases: Phrases


Headings = dict[Annotated[str, AfterValidator(_plain_heading)], Descriptor]


class LexiconFile(Settings):
    version: str | int | None = None
    anatomy: Headings = Field(default_factory=dict)
    procedures: Headings = Field(default_factory=dict)
    findings: Headings = Field(default_factory=dict)
    devices: Headings = Field(default_factory=dict)
    ignored: Phrases = ()

    @model_validator(mode="after")
    def _has_headings(self) -> Self:
        if not (self.anatomy or self.procedures or self.findings or self.devices):
            raise ValueError("there are no headings")
        return self


def words_in(rules: object) -> set[str]:
    """Every word of a rule file, or of a part of one."""
    if isinstance(rules, BaseModel | dict):
        rules = list(dict(rules).values())
    if isinstance(rules, list | tuple):
        return set().union(*(map(words_in, rules) if isinstance(rules, list) else rules))
    return set(rules) if isinstance(rules, frozenset) else set()


def read_rule_file(path: Path, layout: type[File]) -> File:
    try:
        return cast(File, _parse(path, path.read_bytes(), layout))
    except OSError as error:
        raise CxrgenError(
            f"{path} cannot be read: {error.strerror}. Start from a copy of {RESOURCES}."
        ) from error


# Several readers share each file, and expanding its phrases takes longer than most runs' labelling.
@lru_cache(maxsize=16)
def _parse(path: Path, text: bytes, layout: type[BaseModel]) -> BaseModel:
    try:
        content = parse_yaml(text)
    except yaml.YAMLError as error:
        raise CxrgenError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise CxrgenError(f"{path} must hold the keys {', '.join(layout.model_fields)}.")
    try:
        return layout.model_validate(content)
    except ValidationError as error:
        faults = "; ".join(
            ": ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
            for fault in error.errors()
        )
        raise CxrgenError(f"{path} is faulty. {faults.replace(': [key]', '')}") from error
