"""Where a sentence names a finding, and whether it states, hedges or denies it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cxrgen.labels.engine.contexts import Contexts
from cxrgen.labels.engine.descriptions import Descriptions
from cxrgen.labels.engine.phrases import Match, PhraseIndex, Span, sentence_words
from cxrgen.labels.engine.rule_files import Rule
from cxrgen.labels.engine.scopes import FOR_DEVICES, FOR_FINDINGS, Scopes, value_under
from cxrgen.labels.engine.segments import Effect, Joint, Segmenter, Sentence
from cxrgen.labels.findings.lexicon import DEVICES, Lexicon
from cxrgen.labels.observations import NEGATIVE, POSITIVE, UNCERTAIN

_MEANS = {"present": POSITIVE, "uncertain": UNCERTAIN, "absent": NEGATIVE}
# How far, in words, an `unless_near` or `only_near` word reaches.
_NEAR = 8
_ADJECTIVES = 3  # The most words between "possible" and a device.


@dataclass(frozen=True, slots=True)
class Mention:
    name: str
    value: int
    # Its phrase, or its state and subject.
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Parse:
    sentence: Sentence
    mentions: list[Mention]
    # Those of the mentions, and of any that say nothing about this film.
    spans: list[Span]
    # The segments that call an organ normal or unchanged: "the right lung is clear".
    described: set[int]
    # The words that the lexicon has accounted for, as a mention or as something to ignore.
    known: set[str]


@dataclass(frozen=True, slots=True, eq=False)
class _Phrase:
    name: str
    rule: Rule


@dataclass(frozen=True, slots=True)
class _Subject:
    """`rule` ties it to its states. Other anatomy has none."""

    rule: int | None = None


@dataclass(frozen=True, slots=True)
class _State:
    rule: int | None = None
    name: str = ""
    value: int = NEGATIVE


_Term = _Phrase | _Subject | _State | None
_Matches = Sequence[Match[_Term]]


class MentionFinder:
    def __init__(self, lexicon: Lexicon, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._scopes = Scopes(segmenter)
        self._contexts = Contexts(segmenter)
        self._effects = {
            name: (FOR_DEVICES if definition.region == DEVICES else FOR_FINDINGS)
            - ({Effect.HYPOTHESIS} if definition.unless_denied else set())
            for name, definition in lexicon.findings.items()
        }
        self._terms = index = PhraseIndex[_Term]()
        index.add(lexicon.ignored, None)
        index.add(lexicon.anatomy, _Subject())
        index.add(lexicon.neutral_states, _State())
        rules = ((name, rule) for name, own in lexicon.findings.items() for rule in own.rules)
        for number, (name, rule) in enumerate(rules):
            index.add(rule.phrases, _Phrase(name, rule))
            index.add(rule.subjects, _Subject(number))
            index.add(rule.abnormal, _State(number, name, POSITIVE))
            index.add(rule.borderline, _State(number, name, UNCERTAIN))
            index.add(rule.normal, _State(number, name, NEGATIVE))

    def parse(self, text: str) -> Parse:
        words = sentence_words(text)
        matches = self._terms.find(words)
        sentence = self._segmenter.parse(words, _spans(matches, _Phrase))
        states = list(self._states(sentence, matches))
        named = [
            *_named(sentence, matches, self._contexts),
            *(state for state in states if state.name),
        ]
        spans = sorted({mention.spans[0] for mention in named})
        governors = {
            effects: self._scopes.governors(sentence, spans, effects)
            for effects in {self._effects[mention.name] for mention in named}
        }
        mentions = []
        for mention in sorted(named, key=lambda mention: mention.spans):
            value = value_under(governors[self._effects[mention.name]][mention.spans[0][0]])
            if value == POSITIVE and self._follows_doubt(sentence, mention.spans[0][0]):
                value = UNCERTAIN
            if value is not None:  # A cue can only weaken what a phrase states.
                value = (
                    NEGATIVE if NEGATIVE in (value, mention.value) else min(value, mention.value)
                )
                mentions.append(Mention(mention.name, value, mention.spans))
        # "Normal" is left open, since the labeler tells when it is denied.
        normal = {state.spans[0] for state in states if state.value == NEGATIVE}
        known = [*(span for span in spans if span not in normal), *_spans(matches, type(None))]
        return Parse(
            sentence,
            mentions,
            sorted({span for mention in named for span in mention.spans}),
            {sentence.segment_of[own.spans[1][0]] for own in states if own.value == NEGATIVE},
            {word for start, end in known for word in words[start:end]},
        )

    def _follows_doubt(self, sentence: Sentence, start: int) -> bool:
        """Doubt near a device concerns its position, unless it reads "possible left pacemaker"."""
        return start not in sentence.granted and any(
            cue.effect is Effect.DOUBT
            and not cue.looks_back
            and 0 <= start - cue.end <= _ADJECTIVES
            and self._segmenter.grammar.prepositions.isdisjoint(sentence.words[cue.end : start])
            for cue in sentence.segments[sentence.segment_of[start]].cues
        )

    def _states(self, sentence: Sentence, matches: _Matches) -> Iterator[Mention]:
        """As in "the *heart* is *enlarged*". A neutral state gives a mention with no name."""
        states = _spans(matches, _State)
        if not states:
            return
        at = {match.start: match for match in matches}
        nouns = _spans(matches, _Subject, _Phrase)
        descriptions = Descriptions(self._segmenter, sentence, nouns, states)
        for span in states:
            for start in descriptions.subjects_of(span):
                for state in at[span[0]].meanings:
                    if isinstance(state, _State) and any(
                        isinstance(subject, _Subject) and state.rule in (None, subject.rule)
                        for subject in at[start].meanings
                    ):
                        yield Mention(state.name, state.value, (span, (start, at[start].end)))


def _spans(matches: _Matches, *kinds: type) -> list[Span]:
    return [
        (match.start, match.end)
        for match in matches
        if any(isinstance(term, kinds) for term in match.meanings)
    ]


def _named(sentence: Sentence, matches: _Matches, contexts: Contexts) -> Iterator[Mention]:
    """Of a phrase's rules, those that its own segment calls for come first.

    Then come those that need no context, and last those that the rest of its clause calls for.
    """
    for match in matches:
        span = match.start, match.end
        terms = [
            term
            for term in match.meanings
            if isinstance(term, _Phrase)
            and contexts.is_placed(sentence.words, span, term.rule)
            and not contexts.is_at_another_site(sentence.words, span, term.rule)
        ]
        if any(term.rule.only_near or term.rule.unless_near for term in terms):
            segment, clause = _context(sentence, match)
            terms = [term for term in terms if segment.isdisjoint(term.rule.unless_near)]
            terms = (
                [term for term in terms if segment & term.rule.only_near]
                or [term for term in terms if not term.rule.only_near]
                or [term for term in terms if clause & term.rule.only_near]
            )
        for term in terms:
            yield Mention(term.name, _MEANS[term.rule.means], (span,))


def _context(sentence: Sentence, match: Match[_Term]) -> tuple[set[str], set[str]]:
    """The words near a phrase in its segment, and in its clause."""
    words, segment_of = sentence.words, sentence.segment_of
    own = segment_of[match.start]
    segment, clause = set(), set()
    for at in range(max(0, match.start - _NEAR), min(len(words), match.end + _NEAR)):
        first, last = sorted((own, segment_of[at]))
        if all(other.joint is not Joint.STOP for other in sentence.segments[first + 1 : last + 1]):
            clause.add(words[at])
        if first == last and at not in sentence.landmarks:
            segment.add(words[at])
    return segment, clause
