"""A shallow parse: a sentence cut at its commas and conjunctions, with the cues in each piece."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from itertools import filterfalse, pairwise
from pathlib import Path

from cxrgen.labels.engine.phrases import END, Match, PhraseIndex, Span
from cxrgen.labels.engine.rule_files import DEFAULT_RULES, CueFile, GrammarFile, read_rule_file
from cxrgen.labels.engine.run_ons import RunOns

# The most words in the name that follows "adjacent to", "of the" and the like.
NAME_LENGTH = 5


class Joint(IntEnum):
    """What ties a segment to the one before. Where several meet (", but"), the highest counts."""

    COMMA = auto()
    ADDITION = auto()
    ALTERNATIVE = auto()
    ATTACHMENT = auto()
    RELATIVE = auto()
    STOP = auto()


LIST_JOINTS = (Joint.COMMA, Joint.ADDITION, Joint.ALTERNATIVE)


class Effect(Enum):
    DENIAL = auto()
    RESOLUTION = auto()
    REMOVAL = auto()
    DOUBT = auto()
    INFERENCE = auto()
    HYPOTHESIS = auto()


class _Marker(Enum):
    LANDMARK = auto()
    DEFINITE = auto()
    UNCHANGED = auto()
    EXPLANATION = auto()
    EXAMPLE = auto()
    FALSE_CUE = auto()


_Role = Joint | _Marker | tuple[Effect, str]


@dataclass(slots=True)
class Cue:
    start: int
    end: int
    effect: Effect
    looks_back: bool


@dataclass(slots=True)
class Segment:
    start: int
    end: int
    joint: Joint
    after_comma: bool = False
    # The joint holds a verb: "there is".
    after_verb: bool = False
    # The joint is "no change in" or the like.
    is_unchanged: bool = False
    # The segment holds "such as" or the like.
    has_examples: bool = False
    # The "and" or "or" that closes this segment's list, and whether a comma precedes that word.
    closer: Joint | None = None
    closer_has_comma: bool = False
    cues: list[Cue] = field(default_factory=list)
    has_verb: bool = False
    # Verbs that say something new: "is larger", but not "is seen".
    predicates: list[int] = field(default_factory=list)


@dataclass(slots=True)
class Sentence:
    words: Sequence[str]
    segments: list[Segment]
    segment_of: list[int]
    # Words that only say where something else is: "opacity behind *the heart*".
    landmarks: set[int]
    # Words for what is taken to exist: "no kinking of the *catheter*".
    granted: set[int]
    finding_starts: set[int]
    finding_ends: set[int]
    # The cue that each word belongs to, if any.
    cue_of: dict[int, Cue] = field(default_factory=dict)

    def has_firm_cue(self, position: int) -> bool:
        """Whether the word is part of a cue that does more than mark a hypothesis."""
        return position in self.cue_of and self.cue_of[position].effect is not Effect.HYPOTHESIS

    def segment_at(self, position: int) -> Segment:
        return self.segments[self.segment_of[position]]

    def quote(self, start: int, end: int) -> str:
        return " ".join(word for word in self.words[start:end] if word != END)


class Segmenter:
    """Parses by the files in the folder `rules`, or by the built-in ones."""

    def __init__(self, rules: Path | None = None) -> None:
        self.folder = DEFAULT_RULES if rules is None else Path(rules)
        self.grammar = grammar = read_rule_file(self.folder / "grammar.yaml", GrammarFile)
        self.cues = cues = read_rule_file(self.folder / "cues.yaml", CueFile)
        self._run_ons = RunOns(grammar)
        self.verbs = grammar.singular_verbs | grammar.other_verbs
        self._index = PhraseIndex[_Role]({Joint.COMMA: [(",",)]})
        for joint in Joint:
            self._index.add(getattr(grammar.joints, joint.name.lower()), joint)
        self._index.add(grammar.landmarks, _Marker.LANDMARK)
        self._index.add(grammar.definites, _Marker.DEFINITE)
        self._index.add(grammar.unchanged, Joint.STOP)
        self._index.add(grammar.unchanged, _Marker.UNCHANGED)
        self._index.add(grammar.explanations, _Marker.EXPLANATION)
        self._index.add(grammar.examples, _Marker.EXAMPLE)
        self._index.add(cues.false_cues, _Marker.FALSE_CUE)
        for effect in Effect:
            for side, wordings in getattr(cues, effect.name.lower()):
                self._index.add(wordings, (effect, side))

    def is_filler(self, word: str) -> bool:
        is_adverb = word.endswith("ly") and not word.endswith(("megaly", "anomaly"))
        return is_adverb or word in self.grammar.fillers

    def parse(self, words: Sequence[str], findings: Sequence[Span]) -> Sentence:
        matches = self._index.find(words)
        if missing := self._missing_stops(words, findings, matches):
            matches = sorted([*missing, *matches], key=lambda match: match.start)
        last = len(words) - 1
        segments = [Segment(0, last, Joint.STOP)]
        starts, ends = {start for start, _ in findings}, {end for _, end in findings}
        sentence = Sentence(words, segments, [], set(), set(), starts, ends)
        explanations = []
        matches.append(Match(last, last, [Joint.STOP]))
        for match, following in pairwise(matches):
            for role in match.meanings:
                if isinstance(role, Joint):
                    _cut(segments, match, role, is_comma=words[match.start] == ",")
                    if not self.verbs.isdisjoint(words[match.start : match.end]):
                        segments[-1].after_verb = True
                elif isinstance(role, tuple):
                    effect, side = role
                    looks_back = self._looks_back(words, side, match, following)
                    cue = Cue(match.start, match.end, effect, looks_back)
                    segments[-1].cues.append(cue)
                    sentence.cue_of.update(dict.fromkeys(range(cue.start, cue.end), cue))
                elif role is _Marker.LANDMARK:
                    sentence.landmarks.update(self._name_after(words, match, following))
                elif role is _Marker.DEFINITE:
                    sentence.granted.update(self._name_after(words, match, following))
                elif role is _Marker.UNCHANGED:
                    segments[-1].is_unchanged = True
                elif role is _Marker.EXAMPLE:
                    segments[-1].has_examples = True
                elif role is _Marker.EXPLANATION:
                    explanations.append((len(segments) - 1, match))
        _find_closers(segments)
        _doubt_listed_explanations(segments, explanations)
        segment_of = sentence.segment_of
        for number, segment in enumerate(segments):
            self._find_verbs(words, segment)
            segment_of += [number] * (segment.end - len(segment_of))
        segment_of += [len(segments) - 1] * (len(words) - len(segment_of))
        return sentence

    def _name_after(
        self, words: Sequence[str], match: Match[_Role], following: Match[_Role]
    ) -> Iterator[int]:
        for position in range(match.end, min(following.start, match.end + NAME_LENGTH)):
            if words[position] in self.verbs or words[position] in self.grammar.prepositions:
                return
            yield position

    def _missing_stops(
        self, words: Sequence[str], findings: Sequence[Span], matches: list[Match[_Role]]
    ) -> list[Match[_Role]]:
        taken: set[int] = set()
        joints: set[int] = set()
        for match in matches:
            taken.update(range(match.start, match.end))
            if isinstance(match.meanings[0], Joint):
                joints.update(range(match.start, match.end))
        missing: dict[int, _Role] = dict.fromkeys(
            self._run_ons.commas(words, findings, joints), Joint.COMMA
        )
        missing |= dict.fromkeys(self._run_ons.stops(words, findings, joints, taken), Joint.STOP)
        return [Match(cut, cut, [joint]) for cut, joint in missing.items() if cut not in taken]

    def _looks_back(
        self, words: Sequence[str], side: str, cue: Match[_Role], following: Match[_Role]
    ) -> bool:
        if side == "before":
            ends_statement = following.start == cue.end and Joint.STOP in following.meanings
            return ends_statement and words[cue.start - 1] == ":"  # "effusion: no"
        return side == "after" or not self._content_follows(words, cue.end, following)

    def _content_follows(
        self, words: Sequence[str], position: int, following: Match[_Role]
    ) -> bool:
        """Tells "resolved effusion" from "effusion resolved since yesterday"."""
        while position < following.start and (
            self.is_filler(words[position]) or words[position] in self.grammar.sightings
        ):
            position += 1
        # A definite marker can begin with the finding: "possible enlargement of the heart".
        goes_on = position < following.start or _Marker.DEFINITE in following.meanings
        return goes_on and words[position] not in self.grammar.prepositions

    def _find_verbs(self, words: Sequence[str], segment: Segment) -> None:
        for position in range(segment.start, segment.end):
            if words[position] in self.verbs:
                segment.has_verb = True
                rest = filterfalse(self.is_filler, words[position + 1 : position + 4])
                if next(rest, END) not in self.grammar.sightings:
                    segment.predicates.append(position)


def _cut(segments: list[Segment], match: Match[_Role], joint: Joint, is_comma: bool) -> None:
    current = segments[-1]
    end = min(match.end, current.end)
    if current.start >= match.start:
        current.start = end
        current.joint = max(current.joint, joint)
        current.after_comma |= is_comma
    else:
        segments.append(Segment(end, current.end, joint, is_comma))
        current.end = match.start


def _find_closers(segments: list[Segment]) -> None:
    for following, segment in pairwise(reversed(segments)):
        if following.joint is Joint.COMMA:
            segment.closer, segment.closer_has_comma = following.closer, following.closer_has_comma
        elif following.joint in LIST_JOINTS:
            segment.closer, segment.closer_has_comma = following.joint, following.after_comma


def _doubt_listed_explanations(
    segments: list[Segment], explanations: list[tuple[int, Match[_Role]]]
) -> None:
    """Hedge a list of possible causes, as in "due to edema, hemorrhage or pneumonia"."""
    for number, match in explanations:
        segment = segments[number]
        if segment.closer is Joint.ALTERNATIVE and segments[number + 1].joint is Joint.COMMA:
            segment.cues.append(Cue(match.start, match.end, Effect.INFERENCE, looks_back=False))
