"""What one sentence states and denies: the labeler's mentions, with their places and details."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from cxrgen.bundle import RESOURCES
from cxrgen.labels.engine.descriptions import REACH, Descriptions
from cxrgen.labels.engine.phrases import END, PhraseIndex, Span, positions_in, sentence_words
from cxrgen.labels.engine.rule_files import Observation, Phrases, Words, read_rule_file
from cxrgen.labels.engine.scopes import FOR_FINDINGS, Scopes
from cxrgen.labels.engine.segments import Joint, Segmenter, Sentence
from cxrgen.labels.labeler import GAP, Labeler, Mention
from cxrgen.labels.observations import NEGATIVE, POSITIVE
from cxrgen.settings_base import Settings

_NOWHERE = ""

# The places that a claim names on each axis, such as the side or the zone.
Places = Mapping[str, frozenset[str]]


class Normality(Settings):
    """A way to call an organ normal, and the details of each observation that this denies."""

    subjects: Phrases = ()
    states: Phrases = ()
    phrases: Phrases = ()
    denies: dict[Observation, frozenset[str]]


class ClaimWords(Settings):
    """The layout of the word lists by which a report's statements are compared."""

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


@dataclass(frozen=True, slots=True)
class Claim:
    observation: str
    details: frozenset[str]
    places: Places

    def rules_out(self, stated: "Claim") -> bool:
        """Whether this denial leaves no room for a stated finding."""
        return (
            self.observation == stated.observation
            and self.details <= stated.details
            and all(named & stated.places.get(axis, set()) for axis, named in self.places.items())
        )


@dataclass(frozen=True, slots=True)
class Claims:
    """The claims of one sentence. A hedged mention makes no claim."""

    stated: tuple[Claim, ...]
    denied: tuple[Claim, ...]
    # What is denied by calling an organ normal.
    normal: tuple[Claim, ...]


@dataclass(frozen=True, slots=True)
class _ListedClaim:
    """A mention with the words that describe it."""

    mention: Mention
    span: Span
    words: range


class ClaimReader:
    def __init__(self, labeler: Labeler, segmenter: Segmenter) -> None:
        self._labeler = labeler
        self._segmenter = segmenter
        self._scopes = Scopes(segmenter)
        self._lists = lists = read_rule_file(RESOURCES / "contradictions.yaml", ClaimWords)
        grammar = segmenter.grammar
        self._empty = (
            lists.empty | segmenter.verbs | grammar.prepositions | grammar.sightings | {END}
        )
        self._details = PhraseIndex(lists.details)
        self._presumed = PhraseIndex(lists.presumed)
        self._flags = PhraseIndex({"exception": lists.exceptions, "aside": lists.asides})
        self._places = {
            axis: PhraseIndex({**places, _NOWHERE: lists.false_places})
            for axis, places in lists.places.items()
        }
        # A phrase means the number of its rule of normality. None stands for no rule.
        self._subjects = PhraseIndex[int | None]({None: lists.other_subjects})
        self._states = PhraseIndex[int | None]({None: lists.false_states})
        self._phrases = PhraseIndex[int]({})
        for number, rule in enumerate(lists.normal):
            self._subjects.add(rule.subjects, number)
            self._states.add(rule.states, number)
            self._phrases.add(rule.phrases, number)

    def read(self, text: str) -> Claims:
        words = sentence_words(text)
        mentions = [
            mention
            for mention in self._labeler.explain(text)
            if mention.observation not in self._lists.unjudged
        ]
        located = list(_locate(mentions, words))
        sentence = self._segmenter.parse(words, [span for _, span in located])
        items = self._items(sentence, located)
        flags = _found(self._flags, words)
        stated = () if "aside" in flags else tuple(self._stated(sentence, items, mentions))
        if "exception" in flags:
            return Claims(stated, (), ())
        denied = tuple(self._denied(sentence, items, mentions))
        return Claims(stated, denied, tuple(self._normal(sentence, items)))

    def _items(self, sentence: Sentence, located: list[tuple[Mention, Span]]) -> list[_ListedClaim]:
        """Each mention with the words around it, as far as the nearest joint, cue or mention."""
        spans = [span for _, span in located]
        spans += [(cue.start, cue.end) for segment in sentence.segments for cue in segment.cues]
        taken = positions_in(spans)
        items = []
        for mention, (start, end) in located:
            segment = sentence.segment_at(start)
            first, last = start, end
            while first > segment.start and first - 1 not in taken:
                if sentence.words[first - 1] in self._lists.introducers:
                    break
                first -= 1
            while last < segment.end and last not in taken:
                last += 1
            last += sentence.words[last] in self._lists.introducers
            items.append(_ListedClaim(mention, (start, end), range(first, last)))
        return items

    def _stated(
        self, sentence: Sentence, items: list[_ListedClaim], mentions: list[Mention]
    ) -> Iterator[Claim]:
        presumed = self._lists.presumed.keys() - _found(self._presumed, sentence.words)
        denied = _covered(items, NEGATIVE)
        for item in items:
            # A mention that a denial overrules, such as fluid in a fissure, contradicts none.
            if item.mention.value == POSITIVE and not item.mention.yields:
                details = self._details_of(sentence, item)
                name = item.mention.observation
                implied = (self._lists.implies.get(key, ()) for key in (name, *details))
                yield Claim(
                    name,
                    details.union(presumed, *implied) - self._lists.masks,
                    self._places_of(sentence, item.words, denied),
                )
        yield from self._described(mentions, POSITIVE)

    def _denied(
        self, sentence: Sentence, items: list[_ListedClaim], mentions: list[Mention]
    ) -> Iterator[Claim]:
        stated = _covered(items, POSITIVE)
        cue_ends = {cue.end for segment in sentence.segments for cue in segment.cues}
        spread: frozenset[str] = frozenset()
        for item in items:
            if item.mention.value != NEGATIVE:
                continue
            details = self._details_of(sentence, item)
            if item.words.start in cue_ends:
                spread = details & self._lists.spreading
            places = self._limits(self._places_of(sentence, item.words, stated))
            name = item.mention.observation
            for observation in (name, *self._lists.covers.get(name, ())):
                yield Claim(observation, details | spread, places)
        yield from self._described(mentions, NEGATIVE)

    def _described(self, mentions: list[Mention], value: int) -> Iterator[Claim]:
        """The claims of phrases such as "heart ... enlarged", whose only detail is the organ."""
        for mention in mentions:
            organs = _found(self._details, mention.phrase.split())
            if mention.value == value and GAP in mention.phrase and organs:
                yield Claim(mention.observation, organs, {})

    def _normal(self, sentence: Sentence, items: list[_ListedClaim]) -> Iterator[Claim]:
        mentioned = {position for item in items for position in item.words}
        for rule, words in self._normalities(sentence):
            places = self._limits(self._places_of(sentence, words, mentioned))
            for observation, details in rule.denies.items():
                yield Claim(observation, details, places)

    def _normalities(self, sentence: Sentence) -> Iterator[tuple[Normality, range]]:
        """Each statement of normality, with the words of its subject."""
        rules = self._lists.normal
        for phrase in self._phrases.find(sentence.words):
            yield from ((rules[rule], range(phrase.start, phrase.end)) for rule in phrase.meanings)
        states = self._states.find(sentence.words)
        if not states:
            return
        subjects = {match.start: match for match in self._subjects.find(sentence.words)}
        nouns = [match.span for match in subjects.values()]
        spans = [state.span for state in states]
        descriptions = Descriptions(self._segmenter, sentence, nouns, spans)
        governors = self._scopes.governors(sentence, spans, FOR_FINDINGS)
        for state in states:
            if governors[state.start] is not None:
                continue
            for start in subjects.keys() & descriptions.subjects_of(state.span):
                segment = sentence.segment_at(start)
                words = range(max(segment.start, start - REACH), subjects[start].end)
                for rule in subjects[start].meanings:
                    if rule is not None and rule in state.meanings:
                        yield rules[rule], words

    def _details_of(self, sentence: Sentence, item: _ListedClaim) -> frozenset[str]:
        """The details among the item's words. An unknown word counts as a detail too."""
        words = sentence.words[item.words.start : item.words.stop]
        indexes = (self._details, *self._places.values())
        known = positions_in(match.span for index in indexes for match in index.find(words))
        unknown = {
            word for position, word in enumerate(words) if position not in known
        } - self._empty
        # A finding's name may end like an adverb: "splenomegaly".
        name = sentence.words[slice(*item.span)]
        return _found(self._details, words).union(
            word for word in unknown if word in name or not self._segmenter.is_filler(word)
        )

    def _places_of(self, sentence: Sentence, nearest: range, others: set[int]) -> Places:
        """The places in the `nearest` words, or else in their clause outside the `others`."""
        words = sentence.words
        clause = [
            words[position] for position in _clause(sentence, nearest) if position not in others
        ]
        return {
            axis: _found(index, words[nearest.start : nearest.stop]) or _found(index, clause)
            for axis, index in self._places.items()
        }

    def _limits(self, places: Places) -> Places:
        """The places that narrow a denial. Naming every side is the same as naming none."""
        return {
            axis: named
            for axis, named in places.items()
            if 0 < len(named) < len(self._lists.places[axis])
        }


def _found(index: PhraseIndex[str], words: Sequence[str]) -> frozenset[str]:
    return frozenset(name for match in index.find(words) for name in match.meanings) - {_NOWHERE}


def _locate(mentions: Iterable[Mention], words: list[str]) -> Iterator[tuple[Mention, Span]]:
    """Find each mention's words. Mentions come in order, and several can share a phrase."""
    span, named = (0, 0), set[str]()
    for mention in mentions:
        if GAP in mention.phrase:
            continue
        phrase = mention.phrase.split()
        if mention.observation in named or words[slice(*span)] != phrase:
            starts = range(span[1], len(words))
            start = next(
                (first for first in starts if words[first : first + len(phrase)] == phrase), None
            )
            if start is None:  # A finding that the sentence only implies.
                continue
            span, named = (start, start + len(phrase)), set()
        named.add(mention.observation)
        yield mention, span


def _covered(items: Iterable[_ListedClaim], value: int) -> set[int]:
    return {position for item in items if item.mention.value == value for position in item.words}


def _clause(sentence: Sentence, words: range) -> range:
    """The words around `words`, as far as the nearest joints that end a statement."""
    segments = sentence.segments
    first = last = sentence.segment_of[words.start]
    while segments[first].joint is not Joint.STOP and words.start - segments[first].start < REACH:
        first -= 1
    while last + 1 < len(segments) and segments[last].end - words.stop < REACH:
        if segments[last + 1].joint is Joint.STOP:
            break
        last += 1
    return range(
        max(segments[first].start, words.start - REACH), min(segments[last].end, words.stop + REACH)
    )
