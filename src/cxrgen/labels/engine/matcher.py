"""Matches a lexicon's rules in a sentence, for the labeler and for the finding reader.

A rule names its finding by a phrase, or by a subject and its state: "the *heart* is *enlarged*".
Some phrases count only in the right context: "fluid" in the pleura, "infection" in a lung.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from cxrgen.labels.engine.descriptions import Descriptions
from cxrgen.labels.engine.phrases import END, Match, PhraseIndex, Span, words_before
from cxrgen.labels.engine.rule_files import NeutralTerms, Rule, words_in
from cxrgen.labels.engine.segments import Joint, Segmenter, Sentence
from cxrgen.labels.observations import NEGATIVE, POSITIVE, UNCERTAIN

_MEANS = {"present": POSITIVE, "uncertain": UNCERTAIN, "absent": NEGATIVE}
# In words: the reach of a rule's `places`, that of its `unless_near` words if it has places, and
# the length of a site's name.
_PLACE_REACH, _OWNER_REACH, _NAME_LENGTH = 14, 3, 6
# How far, in words, an `unless_near` or `only_near` word reaches.
_NEAR = 6
_IN_LUNG = frozenset({"lung", "lungs", "pulmonary", "lobe", "zone", "base", "apex", "hemithorax"})
_OF_LUNG = _IN_LUNG | {
    *("lobes", "zones", "bases", "basal", "basilar", "bibasilar", "apical", "perihilar", "airway"),
    *("airways", "bronchial", "airspace", "opacity", "opacities", "consolidation", "infiltrate"),
    *("infiltrates", "nodule", "nodules", "cavity", "cavitary", "respiratory", "atelectasis"),
}
_HEDGES = ("likely", "possibly", "probably", "concerning", "suspicious", "suggesting", "consistent")


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A finding in a sentence. `spans` are those of its phrase, or of its state and subject."""

    name: str
    value: int
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Phrase:
    name: str
    value: int
    rule: Rule


@dataclass(frozen=True, slots=True)
class Subject:
    """A part of the body. `rule` is the number of the rule that lists its states, if one does."""

    rule: int | None = None


@dataclass(frozen=True, slots=True)
class State:
    """A word such as "enlarged". A neutral one, such as "stable", has no rule and no name."""

    rule: int | None = None
    name: str = ""
    value: int = NEGATIVE


# None stands for a phrase that the lexicon ignores.
Term = Phrase | Subject | State | None
Matches = Sequence[Match[Term]]


class MentionMatcher:
    def __init__(
        self, segmenter: Segmenter, rules: Mapping[str, Sequence[Rule]], neutral: NeutralTerms
    ) -> None:
        self.terms = PhraseIndex[Term](
            {None: neutral.ignored, Subject(): neutral.anatomy, State(): neutral.neutral_states}
        )
        named = ((name, rule) for name in rules for rule in rules[name])
        for number, (name, rule) in enumerate(named):
            self.terms.add(rule.phrases, Phrase(name, _MEANS[rule.means], rule))
            self.terms.add(rule.subjects, Subject(number))
            self.terms.add(rule.abnormal, State(number, name, POSITIVE))
            self.terms.add(rule.borderline, State(number, name, UNCERTAIN))
            self.terms.add(rule.normal, State(number, name, NEGATIVE))
        self._segmenter, grammar = segmenter, segmenter.grammar
        self._stops = {words[0] for words in grammar.joints.stop if len(words) == 1}
        self._name_ends = (
            words_in(grammar.joints) - {"the", "a", "an"} | segmenter.verbs | grammar.prepositions
        ) | {END, ",", "?", ":"}

    def states(self, sentence: Sentence, matches: Matches) -> Iterator[Occurrence]:
        """Each state that describes a subject of its rule. A neutral state fits any subject."""
        if not (states := spans_of(matches, State)):
            return
        by_start = {match.start: match for match in matches}
        nouns = spans_of(matches, Subject, Phrase)
        descriptions = Descriptions(self._segmenter, sentence, nouns, states)
        for span in states:
            for noun in map(by_start.__getitem__, descriptions.subjects_of(span)):
                rules = [term.rule for term in noun.meanings if isinstance(term, Subject)]
                for term in by_start[span[0]].meanings if rules else ():
                    if isinstance(term, State) and term.rule in (None, *rules):
                        yield Occurrence(term.name, term.value, (span, noun.span))

    def is_placed(self, words: Sequence[str], span: Span, rule: Rule) -> bool:
        """Whether the phrase's clause names one of the rule's `places`, if it has any."""
        if not rule.places:
            return True
        start, end = span
        if not rule.unless_near.isdisjoint(
            words[max(0, start - _OWNER_REACH) : end + _OWNER_REACH]
        ):
            return False
        while start > max(0, span[0] - _PLACE_REACH) and words[start - 1] not in self._stops:
            start -= 1
        while end < min(len(words), span[1] + _PLACE_REACH) and words[end] not in self._stops:
            end += 1
        return bool(rule.place_index.find(words[start:end]))

    def is_at_another_site(self, words: Sequence[str], span: Span, rule: Rule) -> bool:
        """Whether the phrase is said of one of the rule's `sites`, as in "*ear* infection"."""
        if not rule.sites:
            return False
        start, end = span
        named = [*words_before(words, start, 1)]
        if end < len(words) and words[end] in ("of", "in", "at", "involving", "around"):
            after = words[end + 1 : end + 1 + _NAME_LENGTH]
            name = list(takewhile(lambda word: word not in self._name_ends, after))
            # "In a kidney recipient" names no site.
            named += name if words[end] == "of" and _OF_LUNG.isdisjoint(name) else name[-1:]
        # A site earlier in the clause counts if no lung is near: "neck gas suggests infection".
        for position in reversed(range(max(0, start - _PLACE_REACH), start)):
            is_parted = words[position] in (",", "and") and words[position + 1] not in _HEDGES
            if is_parted or words[position] in self._stops or words[position] in ("no", "without"):
                break
            if _OF_LUNG.isdisjoint(words[max(0, position - _NEAR) : end + _NEAR]):
                named.append(words[position])
        return not rule.sites.isdisjoint(named)


def spans_of(matches: Matches, *kinds: type) -> list[Span]:
    wanted = set(kinds)
    return [match.span for match in matches if not wanted.isdisjoint(map(type, match.meanings))]


def lacks_context(words: Sequence[str], span: Span, rule: Rule) -> bool:
    """Whether none of the rule's `only_near` words is near."""
    if not rule.only_near:
        return False
    return rule.only_near.isdisjoint(words[max(0, span[0] - _NEAR) : span[1] + _NEAR])


def is_near_another_organ(sentence: Sentence, span: Span, rule: Rule) -> bool:
    """Whether a nearby word puts the finding in another organ: "effusion in the knee"."""
    if not rule.unless_near or rule.places:
        return False
    start, end = span
    words, number = sentence.words, sentence.segment_of[start]
    segment, *rest = sentence.segments[number : number + 2]
    near = [*range(max(segment.start, start - _NEAR), min(segment.end, end + _NEAR))]
    # Its place may come later: "a lesion with sharp edges in the neck of the humerus".
    is_attached = rest and rest[0].joint is Joint.ATTACHMENT and segment.end == end
    after = range(end, min(rest[0].end if is_attached else segment.end, end + 3 * _NEAR))
    place = next((position for position in after if words[position] == "in"), None)
    if place and _IN_LUNG.isdisjoint(words[max(0, start - _NEAR) : after.stop]):
        near += range(place, after.stop)
    return any(
        words[position] in rule.unless_near and position not in sentence.landmarks
        for position in near
    )
