"""Where one statement ends and the next begins, in text that has lost its punctuation."""

from collections.abc import Iterator, Sequence

from cxrgen.labels.engine.phrases import Span, words_before
from cxrgen.labels.engine.rule_files import GrammarFile

ADJECTIVE_ENDINGS = ("ed", "ic", "ous", "ive", "al", "ar", "ing", "ary")
# The most words in a statement's subject.
_SUBJECT_LENGTH = 6


class RunOns:
    """`joints` and `cues` hold the positions of the words that are part of a joint or a cue."""

    def __init__(self, grammar: GrammarFile) -> None:
        self._grammar = grammar
        self._verbs = grammar.singular_verbs | grammar.other_verbs
        self._modifiers = grammar.openers | grammar.weak_openers | {"the"}

    def commas(self, words: Sequence[str], findings: Sequence[Span], joints: set[int]) -> set[int]:
        """Where a comma is missing: "no edema | small effusion", "no edema | mass is stable"."""
        grammar, starts = self._grammar, {start for start, _ in findings}
        ends = [end for _, end in findings if end < len(words)]
        commas = {end for end in ends if words[end] in grammar.openers or words[end] == "the"}
        if len(findings) > 1 or not grammar.general_nouns.isdisjoint(words):
            ends += [end for end, word in enumerate(words, 1) if word in grammar.general_nouns]
            for end in ends:
                is_opener = words[end] in grammar.weak_openers
                if (
                    (is_opener or end in starts)
                    and "no" in words_before(words, end, _SUBJECT_LENGTH)
                    and not words[end - 1].endswith(ADJECTIVE_ENDINGS)
                    and not starts.isdisjoint(subject := self._subject_from(words, end, joints))
                    and (is_opener or words[subject.stop] in self._verbs)
                ):
                    commas.add(end)
        return {comma for comma in commas if comma + 2 < len(words)}

    def stops(
        self, words: Sequence[str], findings: Sequence[Span], joints: set[int], cues: set[int]
    ) -> Iterator[int]:
        """Where a full stop is missing: "no edema is seen | the aorta is tortuous"."""
        starts = {end: start for start, end in findings}
        if words.count(":") > 1:
            colons = [position for position, word in enumerate(words) if word == ":"]
            yield from (starts.get(colon, colon - 1) for colon in colons[1:])
        if self._grammar.sightings.isdisjoint(words):
            return
        named = set(starts.values())
        has_verb = is_complete = False
        for position, word in enumerate(words[:-1]):
            if position in joints:
                has_verb = is_complete = False
            elif word in self._grammar.sightings and (
                has_verb or (position in starts and words[starts[position] - 1] == "no")
            ):
                subject = self._subject_from(words, position + 1, joints)
                is_complete = {"which", "that"}.isdisjoint(words_before(words, position, 3))
                if (
                    subject
                    and cues.isdisjoint(subject)
                    and not words[position + 1].endswith(("ing", "ly"))
                    and words[position + 1].isalpha()
                    and (words[subject.stop] in self._verbs or not named.isdisjoint(subject))
                ):
                    yield position + 1
                    has_verb = is_complete = False
            elif has_verb and (word.endswith("ed") or word in self._grammar.verdicts):
                # "The heart is not enlarged | an effusion is present".
                subject = self._subject_from(words, position + 1, joints)
                is_clause = len(subject) > 1 and words[subject.stop] in self._verbs
                if is_clause and words[position + 1] in ("a", "an", "the"):
                    yield position + 1
                    has_verb = is_complete = False
            elif word in self._verbs:
                # "A nodule is seen at the base | the effusion has resolved".
                if is_complete and (start := starts.get(position)):
                    floor = position - _SUBJECT_LENGTH
                    while words[start - 1] in self._modifiers and start > floor:
                        start -= 1
                        if words[start] == "the":
                            break
                    if words[start - 1] not in self._grammar.prepositions and start - 1 not in cues:
                        yield start
                has_verb, is_complete = True, False

    def _subject_from(self, words: Sequence[str], start: int, joints: set[int]) -> range:
        """The words from `start` to the next verb, preposition or joint."""
        end = start
        while end < min(start + _SUBJECT_LENGTH, len(words) - 1) and not (
            end in joints or words[end] in self._verbs or words[end] in self._grammar.prepositions
        ):
            end += 1
        return range(start, end)
