"""What a state word describes: "the *heart* is mildly *enlarged*", "*normal* *heart* size"."""

from collections.abc import Iterator, Sequence

from cxrgen.labels.engine.phrases import END, Span, positions_in
from cxrgen.labels.engine.segments import LIST_JOINTS, Joint, Segmenter, Sentence

# The most words between a state and its subject. It keeps the time linear in an endless sentence.
REACH = 24


class Descriptions:
    """The nouns and states of one sentence."""

    def __init__(
        self,
        segmenter: Segmenter,
        sentence: Sentence,
        nouns: Sequence[Span],
        states: Sequence[Span],
    ) -> None:
        self._segmenter = segmenter
        self._grammar = segmenter.grammar
        self._sentence, self._segment = sentence, sentence.segment_at
        self._words = sentence.words
        self._noun_ends = dict(nouns)
        self._in_state = positions_in(states)
        self._described = {sentence.segment_of[start] for start, _ in states}
        self._in_cue = sentence.cue_of

    def subjects_of(self, state: Span) -> list[int]:
        """Where each noun that `state` describes starts."""
        start, end = state
        following = self._skip_modifiers(end)
        precedes_noun = following is not None and self._is_content(following)
        is_attributive = self._is_attributive(start, end)
        if is_attributive or not (precedes_noun and self._follows_copula(start)):
            if following is not None and following in self._noun_ends:
                return list(self._list_from(following))
            if precedes_noun and (is_attributive or self._noun_before(start) is None):
                return []  # It describes a noun that the rules do not know.
        subject = self._subject_before(start)
        if subject is not None and self._is_mere_heading(subject, start, following):
            return []
        if subject is None and following is None and (shared := self._shared_object(end)):
            return shared
        if subject is None and following in self._noun_ends:
            return list(self._list_from(following or 0))
        if subject is None:
            return [] if precedes_noun else self._noun_after_joint(start)
        return list(self._list_up_to(subject))

    def _is_mere_heading(self, subject: int, state: int, following: int | None) -> bool:
        """True for "Mediastinum: increased lucency", where the state describes another noun."""
        between = self._words[subject:state]
        if ":" not in between:
            return False
        body = range(max(subject + between.index(":") + 1, self._segment(state).start), state)
        has_noun = following is not None and self._words[following].isalpha()
        if following is not None and self._words[following].endswith("ing"):
            has_noun = following + 1 in self._noun_ends
        has_verb = not self._segmenter.verbs.isdisjoint(self._words[body.start : state])
        return has_noun or (has_verb and any(map(self._is_content, body)))

    def _shared_object(self, end: int) -> list[int]:
        """The subject in "widening and opacification of the mediastinum"."""
        if self._words[end] == "and" and "of" in self._words[end + 2 : end + 4]:
            noun = self._skip_modifiers(self._words.index("of", end) + 1)
            if noun is not None and noun in self._noun_ends:
                return list(self._list_from(noun))
        return []

    def _is_attributive(self, start: int, end: int) -> bool:
        """Whether the state is an adjective before its noun: "obscured by a *large* effusion"."""
        before = self._words[start - 1]
        return end - start == 1 and (
            before in ("a", "an", "the") or (before in self._grammar.prepositions - {"of", "to"})
        )

    def _noun_after_joint(self, state: int) -> list[int]:
        """The subject in "enlarged but stable heart"."""
        number = self._sentence.segment_of[state]
        segment, *rest = self._sentence.segments[number : number + 2]
        if not rest or segment.has_verb or rest[0].has_verb or state - segment.start > 2:
            return []
        if any(map(self._is_content, range(segment.start, state))):
            return []
        start = rest[0].start
        # The noun must come after another adjective: in "enlarged, heart normal" it does not.
        for noun in range(start, min(rest[0].end, start + 4)):
            if noun in self._noun_ends:
                return [noun] if noun > start and not self._is_place(noun) else []
        return []

    def _is_content(self, position: int) -> bool:
        word, segment = self._words[position], self._segment(position)
        return position in self._noun_ends or not (
            position in self._in_state
            or position in self._in_cue
            or not segment.start <= position < segment.end
            or word == END
            or word in self._segmenter.verbs
            or word in self._grammar.prepositions
            or word in self._grammar.sightings
            or word in self._grammar.openers
            or self._segmenter.is_filler(word)
        )

    def _skip_modifiers(self, start: int) -> int | None:
        """The first word from `start` that could be a noun, if it is in the same phrase."""
        segment = self._segment(start - 1)
        for position in range(start, min(segment.end, start + REACH)):
            word = self._words[position]
            if self._is_content(position) and (
                position in self._noun_ends
                or not (word in self._grammar.weak_openers or self._is_modifier(position))
            ):
                return position
            is_link = word == "of" or (
                word == "in" and self._segmenter.is_filler(self._words[position + 1])
            )
            if not is_link and (
                word in self._grammar.prepositions
                or word in self._segmenter.verbs
                or position in self._in_cue
            ):
                break
        return None

    def _is_modifier(self, position: int) -> bool:
        """Whether the word only qualifies the next noun: "thickening of the *apical* pleura"."""
        is_adjective = self._words[position].endswith(("al", "ior", "upper", "lower"))
        return is_adjective and position + 1 in self._noun_ends

    def _follows_copula(self, state: int) -> bool:
        """Whether a verb ties the state to an earlier noun: "heart is normal lungs are clear"."""
        subject = self._noun_before(state)
        return (
            subject is not None
            and "of" not in self._words[state : state + 3]
            and self._grammar.transitive_verbs.isdisjoint(self._words[subject:state])
            and any(word in self._segmenter.verbs for word in self._words[subject:state])
        )

    def _noun_before(self, end: int) -> int | None:
        """The nearest noun in this segment that is not merely a place."""
        for noun in range(end - 1, max(self._segment(end - 1).start, end - REACH) - 1, -1):
            if noun in self._noun_ends and not self._is_place(noun):
                return noun
        return None

    def _is_place(self, noun: int) -> bool:
        if noun in self._sentence.landmarks:
            return True
        before = noun - 1
        while before > max(0, noun - 3) and self._words[before] in ("the", "left", "right"):
            before -= 1
        if before < 0 or before in self._in_cue:
            return False
        return self._words[before] in self._grammar.prepositions and self._words[before] != "of"

    def _subject_before(self, state: int) -> int | None:
        number, end = self._sentence.segment_of[state], state
        while number >= 0 and state - end < REACH:
            start = max(self._sentence.segments[number].start, end - REACH)
            if start < end and (noun := self._noun_before(end)) is not None:
                return noun
            if any(map(self._is_content, range(start, end))) and not self._is_aside(number, state):
                break  # The segment has a subject of its own, which the rules do not know.
            number -= 1
            end = self._sentence.segments[number].end
        return None

    def _is_aside(self, number: int, state: int) -> bool:
        """Whether the segment interrupts: "the heart, *allowing for rotation*, is enlarged"."""
        segments = self._sentence.segments
        last = self._sentence.segment_of[state]
        return (
            0 < number < last
            and segments[last].after_comma
            and self._words[segments[last].start] in self._segmenter.verbs
        )

    def _shares_state(self, number: int) -> bool:
        segment = self._sentence.segments[number]
        return not (segment.has_verb or number in self._described)

    def _list_up_to(self, last: int) -> Iterator[int]:
        """The subjects in "heart, mediastinum and hila are normal"."""
        yield last
        segments = self._sentence.segments
        number = self._sentence.segment_of[last]
        in_list = self._grammar.singular_verbs.isdisjoint(self._words[last : last + 4])
        while segments[number].joint in LIST_JOINTS and last - segments[number].start < REACH:
            in_list |= segments[number].joint is not Joint.COMMA
            number -= 1
            if not (in_list and self._shares_state(number)):
                return
            if (noun := self._noun_before(segments[number].end)) is not None:
                yield noun

    def _list_from(self, first: int) -> Iterator[int]:
        """The subjects in "normal heart size and mediastinal contours"."""
        if self._is_head(first):
            yield first
        segments = self._sentence.segments
        for number in range(self._sentence.segment_of[first] + 1, len(segments)):
            segment = segments[number]
            if segment.joint not in LIST_JOINTS or segment.start - first > REACH:
                return
            if not self._shares_state(number):
                return
            noun = segment.start + (self._words[segment.start] == "the")
            if noun in self._noun_ends and self._is_head(noun):
                yield noun

    def _is_head(self, noun: int) -> bool:
        """False for the first noun of "enlarged mediastinal lymph nodes"."""
        end = self._noun_ends[noun]
        is_adjective = self._words[end - 1].endswith(("al", "ac", "ar"))
        return not (is_adjective and self._is_content(end))
