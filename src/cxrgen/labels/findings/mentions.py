"""Where a sentence names a finding, and whether it states, hedges or denies it.

Unlike the labeler, this reader lets the context choose among the rules that share a phrase.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from cxrgen.labels.engine.matcher import Matches, MentionMatcher, Occurrence, Phrase, spans_of
from cxrgen.labels.engine.phrases import Span, sentence_words
from cxrgen.labels.engine.scopes import FOR_DEVICES, FOR_FINDINGS, Scopes, value_under
from cxrgen.labels.engine.segments import Effect, Joint, Segmenter, Sentence
from cxrgen.labels.findings.lexicon import DEVICES, Lexicon
from cxrgen.labels.observations import NEGATIVE, POSITIVE, STRENGTH, UNCERTAIN

# How far, in words, an `unless_near` or `only_near` word reaches.
_NEAR = 8
_ADJECTIVES = 3  # The most words between "possible" and a device.


@dataclass(frozen=True, slots=True)
class Parse:
    sentence: Sentence
    mentions: list[Occurrence]
    # The spans of every named finding, even of one that is only supposed.
    spans: list[Span]
    # The segments that call an organ normal or unchanged: "the right lung is clear".
    described: set[int]
    # The words that the lexicon has accounted for, as a mention or as something to ignore.
    known: set[str]


class MentionFinder:
    def __init__(self, lexicon: Lexicon, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._scopes = Scopes(segmenter)
        self._effects = {
            name: (FOR_DEVICES if definition.region == DEVICES else FOR_FINDINGS)
            - ({Effect.HYPOTHESIS} if definition.unless_denied else set())
            for name, definition in lexicon.findings.items()
        }
        rules = {name: definition.rules for name, definition in lexicon.findings.items()}
        self._matcher = MentionMatcher(segmenter, rules, lexicon)

    def parse(self, text: str) -> Parse:
        words = sentence_words(text)
        matches = self._matcher.terms.find(words)
        sentence = self._segmenter.parse(words, spans_of(matches, Phrase))
        states = list(self._matcher.states(sentence, matches))
        named = [*self._phrases(sentence, matches), *(state for state in states if state.name)]
        spans = sorted({mention.spans[0] for mention in named})
        governor = self._scopes.lookup(sentence, spans)
        mentions = []
        for mention in sorted(named, key=lambda mention: mention.spans):
            start = mention.spans[0][0]
            value = value_under(governor(start, self._effects[mention.name]))
            if value == POSITIVE and self._follows_doubt(sentence, start):
                value = UNCERTAIN
            if value is not None:  # A cue can only weaken what a phrase states.
                value = min(value, mention.value, key=STRENGTH.__getitem__)
                mentions.append(Occurrence(mention.name, value, mention.spans))
        # "Normal" does not count as known, so that the labeler's reading of "not normal" is used.
        normal = [state.spans for state in states if state.value == NEGATIVE]
        known = {*spans} - {state for state, _ in normal} | {*spans_of(matches, type(None))}
        return Parse(
            sentence,
            mentions,
            sorted({span for mention in named for span in mention.spans}),
            {sentence.segment_of[subject[0]] for _, subject in normal},
            {word for start, end in known for word in words[start:end]},
        )

    def _phrases(self, sentence: Sentence, matches: Matches) -> Iterator[Occurrence]:
        """Of the rules that share a phrase, those with an `only_near` word in its segment win.

        Next come the rules that need no such word, and last those that have one in its clause.
        """
        for match in matches:
            terms = [
                term
                for term in match.meanings
                if isinstance(term, Phrase)
                and self._matcher.is_placed(sentence.words, match.span, term.rule)
                and not self._matcher.is_at_another_site(sentence.words, match.span, term.rule)
            ]
            if any(term.rule.only_near or term.rule.unless_near for term in terms):
                segment, clause = _context(sentence, *match.span)
                terms = [term for term in terms if segment.isdisjoint(term.rule.unless_near)]
                terms = (
                    [term for term in terms if segment & term.rule.only_near]
                    or [term for term in terms if not term.rule.only_near]
                    or [term for term in terms if clause & term.rule.only_near]
                )
            yield from (Occurrence(term.name, term.value, (match.span,)) for term in terms)

    def _follows_doubt(self, sentence: Sentence, start: int) -> bool:
        """True for "possible left pacemaker". Any other doubt near a device is about its tip."""
        return start not in sentence.granted and any(
            cue.effect is Effect.DOUBT
            and not cue.looks_back
            and 0 <= start - cue.end <= _ADJECTIVES
            and self._segmenter.grammar.prepositions.isdisjoint(sentence.words[cue.end : start])
            for cue in sentence.segment_at(start).cues
        )


def _context(sentence: Sentence, start: int, end: int) -> tuple[set[str], set[str]]:
    """The words near a phrase in its segment, and in its clause."""
    words, segment_of = sentence.words, sentence.segment_of
    segment, clause = set(), set()
    for position in range(max(0, start - _NEAR), min(len(words), end + _NEAR)):
        first, last = sorted((segment_of[start], segment_of[position]))
        if all(other.joint is not Joint.STOP for other in sentence.segments[first + 1 : last + 1]):
            clause.add(words[position])
        if first == last and position not in sentence.landmarks:
            segment.add(words[position])
    return segment, clause
