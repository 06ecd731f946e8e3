"""Which cue, if any, governs each mention in a sentence."""

from collections.abc import Sequence
from itertools import pairwise

from cxrgen.labels.engine.headings import govern_headings
from cxrgen.labels.engine.phrases import Span
from cxrgen.labels.engine.segments import Cue, Effect, Joint, Segment, Segmenter, Sentence
from cxrgen.labels.observations import NEGATIVE, POSITIVE, UNCERTAIN

# Tubes do not resolve and effusions are not removed. Doubt about a tube concerns its position.
FOR_FINDINGS = frozenset(Effect) - {Effect.REMOVAL}
FOR_DEVICES = frozenset({Effect.DENIAL, Effect.REMOVAL, Effect.HYPOTHESIS})

_HEDGES = (Effect.DOUBT, Effect.INFERENCE)
# Words that may stand between a mention and "or": "atelectasis at the base or pneumonia".
_ALTERNATIVE_GAP = 3


def value_under(cue: Cue | None) -> int | None:
    """The value of a mention that `cue` governs. A hypothesis says nothing about this film."""
    if cue is None:
        return POSITIVE
    if cue.effect is Effect.HYPOTHESIS:
        return None
    return UNCERTAIN if cue.effect in _HEDGES else NEGATIVE


class Scopes:
    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._grammar = segmenter.grammar

    def governors(
        self, sentence: Sentence, mentions: Sequence[Span], effects: frozenset[Effect]
    ) -> list[Cue | None]:
        """The governing cue at each word. That of a mention is the one at its first word."""
        governors: list[Cue | None] = [None] * len(sentence.words)
        self._reach_forward(sentence, effects, governors)
        floor = 0
        for number, segment in enumerate(sentence.segments):
            for cue in segment.cues:
                if cue.looks_back:
                    if cue.effect in effects:
                        self._reach_back(sentence, number, cue, floor, governors)
                    floor = cue.end
        for at in sentence.landmarks | sentence.granted:
            governors[at] = None
        if ":" in sentence.words:
            govern_headings(self._grammar, sentence, mentions, effects, governors)
        if Effect.DOUBT in effects:
            _doubt_alternatives(sentence, mentions, governors)
        return governors

    def _reach_forward(
        self, sentence: Sentence, effects: frozenset[Effect], governors: list[Cue | None]
    ) -> None:
        active: Cue | None = None
        had_verb = False
        for segment in sentence.segments:
            if active and not self._carries_over(sentence, active, segment, had_verb):
                active = None
            had_verb = segment.has_verb or segment.after_verb or (had_verb and active is not None)
            if not (active or segment.cues):
                continue
            cues = {cue.end: cue for cue in segment.cues if cue.effect in effects}
            cue_starts = {cue.start for cue in segment.cues}
            # A relative clause's own verb belongs to the denial: "no opacity that would suggest".
            predicates = set(segment.predicates[segment.joint is Joint.RELATIVE :])
            for at in range(segment.start, segment.end + 1):
                if cue := cues.get(at):
                    if cue.looks_back:
                        active = None
                    elif not (active and cue.effect in _HEDGES and active.effect not in _HEDGES):
                        active = cue  # A denial outlasts hedges: "no opacity to suggest pneumonia".
                if active and at in predicates and at > active.end and active.effect not in _HEDGES:
                    # "No findings are suggestive of pneumonia" denies its subject, and so the rest.
                    denies_subject = active.start == segment.start and at + 1 in cue_starts
                    active = active if denies_subject else None
                if at < segment.end:
                    governors[at] = active

    def _carries_over(self, sentence: Sentence, cue: Cue, segment: Segment, had_verb: bool) -> bool:
        """Whether `segment` is one more item of the cue's list, rather than a new statement."""
        if segment.joint is Joint.RELATIVE:
            return not segment.after_comma
        if segment.joint is Joint.ATTACHMENT:
            return cue.effect is Effect.INFERENCE and cue.end >= segment.start - 3
        if segment.joint is Joint.STOP:
            return False
        if segment.joint is Joint.ALTERNATIVE:
            return True
        opening, closer = self._opening(sentence, segment), segment.closer
        if cue.effect is Effect.INFERENCE and not segment.has_verb:
            return not (segment.after_comma and opening in self._grammar.openers and not closer)
        if opening in self._grammar.openers:
            # "No mass, a pneumothorax, or an effusion"; "no edema, small or large effusion".
            is_item = segment.closer_has_comma or segment.end - segment.start == 1
            return closer is Joint.ALTERNATIVE and is_item and not segment.has_verb
        if self._denies_only_a_quality(sentence, cue):
            return False
        words = sentence.words[segment.start : segment.end]
        if segment.has_verb and words[0] == "the":
            return False
        # What has gone is listed with "and"; what is denied, with "or".
        is_gone = cue.effect in (Effect.REMOVAL, Effect.RESOLUTION)
        if segment.predicates or (segment.has_verb and (had_verb or is_gone)):
            return False
        if closer is Joint.ALTERNATIVE or (is_gone and (closer or segment.joint is Joint.ADDITION)):
            return True
        return (
            opening not in self._grammar.weak_openers
            and self._grammar.weak_openers.isdisjoint(words[:2])
            and sentence.words[segment.end - 1] not in self._grammar.openers
        )

    def _denies_only_a_quality(self, sentence: Sentence, cue: Cue) -> bool:
        """As in "the effusion is not large and causes atelectasis"."""
        end = sentence.segments[sentence.segment_of[cue.start]].end
        return (
            sentence.words[cue.start - 1] in self._segmenter.verbs
            and end - cue.end <= 2
            and sentence.finding_starts.isdisjoint(range(cue.end, end))
            and sentence.words[cue.start] == "not"
        )

    def _opening(self, sentence: Sentence, segment: Segment) -> str:
        for word in sentence.words[segment.start : segment.end]:
            if word in self._grammar.openers or not self._segmenter.is_filler(word):
                return word
        return ""

    def _reach_back(
        self, sentence: Sentence, number: int, cue: Cue, floor: int, governors: list[Cue | None]
    ) -> None:
        """Govern the subject of `cue`, which may be a list, but nothing before `floor`."""
        segments = sentence.segments
        own = sentence.words[max(segments[number].start, floor) : cue.end]
        is_singular = not self._grammar.singular_verbs.isdisjoint(own)
        has_verb = segments[number].has_verb
        in_list = False
        while number > 0 and segments[number].start > floor:
            segment, previous = segments[number], segments[number - 1]
            if self._lacks_subject(sentence, segment.start, cue.start):
                # "Effusion, which has resolved", or "the effusion, once large, has resolved".
                if segment.joint is Joint.COMMA and segment.has_verb and previous.after_comma:
                    number = max(number - 1, 1)
            elif previous.has_verb or segment.joint in (Joint.STOP, Joint.RELATIVE):
                break
            elif segment.joint is Joint.ALTERNATIVE:
                in_list = True
            elif segment.joint is Joint.ADDITION:
                if is_singular or (cue.effect in _HEDGES and segment.after_comma):
                    break
                in_list = True
            elif segment.joint is Joint.ATTACHMENT:
                if not has_verb or segment.after_comma or cue.effect in _HEDGES:
                    break
            elif not in_list or self._opening(sentence, previous) in self._grammar.openers:
                break
            number -= 1
        for at in range(max(segments[number].start, floor), cue.start):
            earlier = governors[at]
            if earlier is None or earlier.effect in _HEDGES:
                governors[at] = cue

    def _lacks_subject(self, sentence: Sentence, start: int, end: int) -> bool:
        return all(
            self._segmenter.is_filler(sentence.words[at])
            or sentence.words[at] in self._segmenter.verbs
            or sentence.words[at] == ","
            for at in range(start, end)
        )


def _doubt_alternatives(
    sentence: Sentence, mentions: Sequence[Span], governors: list[Cue | None]
) -> None:
    """In "atelectasis or pneumonia", neither is certain."""
    inside: list[list[Span]] = [[] for _ in sentence.segments]
    for mention in mentions:
        inside[sentence.segment_of[mention[0]]].append(mention)
    for (left, before), (right, after) in pairwise(zip(sentence.segments, inside, strict=True)):
        if right.joint is not Joint.ALTERNATIVE or not before:
            continue
        if left.is_unchanged and len(before) == 1:
            continue
        if left.end - before[-1][1] <= (_ALTERNATIVE_GAP if after else 0):
            cue = Cue(left.end + right.after_comma, right.start, Effect.DOUBT, looks_back=False)
            for start, _ in (before[-1], *after[:1]):
                governors[start] = governors[start] or cue
