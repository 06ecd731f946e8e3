"""Which cue, if any, governs each mention in a sentence."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from cxrgen.labels.engine.asides import Asides
from cxrgen.labels.engine.headings import govern_headings
from cxrgen.labels.engine.phrases import Span
from cxrgen.labels.engine.run_ons import ADJECTIVE_ENDINGS
from cxrgen.labels.engine.segments import (
    LIST_JOINTS,
    Cue,
    Effect,
    Joint,
    Segment,
    Segmenter,
    Sentence,
)
from cxrgen.labels.observations import NEGATIVE, POSITIVE, UNCERTAIN

# Tubes do not resolve and effusions are not removed. Doubt about a tube concerns its position.
FOR_FINDINGS = frozenset(Effect) - {Effect.REMOVAL}
FOR_DEVICES = frozenset({Effect.DENIAL, Effect.REMOVAL, Effect.HYPOTHESIS})

Governor = Callable[[int, frozenset[Effect]], Cue | None]

_HEDGES = (Effect.DOUBT, Effect.INFERENCE)
# The most words between a mention and "or": "atelectasis at the base or pneumonia".
_ALTERNATIVE_GAP = 3
# The most words in a subject that is denied: "no part of either lung".
_SUBJECT_LENGTH = 12
_PRONOUNS = ("neither", "none", "nothing", "nowhere")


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
        self.asides = Asides(segmenter)

    def governors(
        self, sentence: Sentence, mentions: Sequence[Span], effects: frozenset[Effect]
    ) -> list[Cue | None]:
        """The cue that governs each word. A mention obeys the cue of its first word."""
        governors: list[Cue | None] = [None] * len(sentence.words)
        self._reach_forward(sentence, effects, governors)
        floor = 0
        for number, segment in enumerate(sentence.segments):
            for cue in segment.cues:
                if cue.looks_back:
                    if cue.effect in effects:
                        self._reach_back(sentence, number, cue, floor, governors)
                    floor = cue.end
        for position in sentence.landmarks | sentence.granted:
            governors[position] = None
        if ":" in sentence.words:
            govern_headings(self._grammar, sentence, mentions, effects, governors)
            self._hedge_listed_causes(sentence, governors)
        if Effect.HYPOTHESIS in effects:
            self.asides.govern(sentence, governors)
        if Effect.DOUBT in effects:
            _doubt_alternatives(sentence, mentions, governors)
        return governors

    def lookup(self, sentence: Sentence, mentions: Sequence[Span]) -> Governor:
        """Gives a word's cue among some effects, which differ between devices and findings."""
        known: dict[frozenset[Effect], list[Cue | None]] = {}

        def governor(position: int, effects: frozenset[Effect]) -> Cue | None:
            if effects not in known:
                known[effects] = self.governors(sentence, mentions, effects)
            return known[effects][position]

        return governor

    def _reach_forward(
        self, sentence: Sentence, effects: frozenset[Effect], governors: list[Cue | None]
    ) -> None:
        active: Cue | None = None
        had_verb = in_examples = False
        for segment in sentence.segments:
            # After "no findings such as" or "nothing shows", a list is denied whatever its form.
            is_example = in_examples and self._is_item(sentence, segment)
            if active and not (
                is_example or self._carries_over(sentence, active, segment, had_verb)
            ):
                active = None
            in_examples = bool(active or segment.cues) and (is_example or segment.has_examples)
            had_verb = segment.has_verb or segment.after_verb or (had_verb and active is not None)
            if not (active or segment.cues):
                continue
            cues = {cue.end: cue for cue in segment.cues if cue.effect in effects}
            cue_starts = {cue.start for cue in segment.cues}
            # A relative clause's own verb belongs to the denial: "no opacity that would suggest".
            predicates = set(segment.predicates)
            if segment.joint is Joint.RELATIVE and predicates:
                predicates -= {segment.predicates[0], segment.predicates[0] + 1}
            for position in range(segment.start, segment.end + 1):
                if cue := cues.get(position):
                    if cue.looks_back:
                        active = None
                    elif not (active and cue.effect in _HEDGES and active.effect not in _HEDGES):
                        active = cue  # A denial outlasts hedges: "no opacity to suggest pneumonia".
                is_verb = position in predicates
                if active and is_verb and position > active.end and active.effect not in _HEDGES:
                    # "No findings are suggestive of pneumonia" denies its subject, and so the rest.
                    denies_subject = active.start == segment.start and position + 1 in cue_starts
                    in_examples = self._denies_subject(sentence, active, position)
                    active = active if denies_subject or in_examples else None
                if position < segment.end:
                    governors[position] = active

    def _is_item(self, sentence: Sentence, segment: Segment) -> bool:
        """Whether the segment is a list's item: not a clause, nor ", stable cardiomegaly"."""
        is_last = segment.joint is Joint.COMMA and not segment.closer
        # In "or patchy and streaky opacities are seen", the verb is that of the whole list.
        ends_list = sentence.words[segment.start - 2].endswith((*ADJECTIVE_ENDINGS, "y"))
        ends_list &= segment.start - 1 not in sentence.finding_ends and not segment.after_comma
        return (
            segment.joint in LIST_JOINTS
            and not segment.predicates
            and (ends_list or not segment.has_verb)
            and not (
                is_last and self.asides.is_anchored(sentence, range(segment.start, segment.end))
            )
        )

    def _denies_subject(self, sentence: Sentence, cue: Cue, verb: int) -> bool:
        """True for "neither lung shows edema", but not the run-on "no edema heart is enlarged"."""
        words, segment = sentence.words, sentence.segment_at(cue.start)
        opens = cue.start == segment.start or words[cue.start - 1] == ":"
        if cue.effect is not Effect.DENIAL or not opens or verb - cue.end > _SUBJECT_LENGTH:
            return False
        for position, word in enumerate(words[cue.end + 1 : verb], cue.end + 1):
            is_linked = word in self._grammar.prepositions or word in ("or", "nor")
            is_parted = word == ":" or (word == "," and words[cue.start] == "no")
            if is_parted or (position in sentence.finding_ends and not is_linked):
                return False
        if words[cue.start] != "no":
            return words[cue.start] in _PRONOUNS or words[cue.start + 1] in ("one", "a")
        return (
            words[verb] in self._grammar.showing_verbs
            or verb in sentence.cue_of
            or verb == cue.start + 2
            # "No part of either lung", but not "no evidence of", which is a cue of its own.
            or (cue.end == cue.start + 1 and words[cue.end + 1] in self._grammar.prepositions)
        )

    def _hedge_listed_causes(self, sentence: Sentence, governors: list[Cue | None]) -> None:
        """In "Possible causes: Tumor: a mass", the item is hedged and its gloss says nothing."""
        words = sentence.words
        colons = [position for position, word in enumerate(words) if word == ":"]
        for lead, heading in pairwise(colons[:3]):
            cue = governors[lead]
            if cue and cue.effect in _HEDGES and not cue.looks_back:
                if not sentence.finding_starts.isdisjoint(range(cue.end, lead)):
                    return
                governors[lead:heading] = [cue] * (heading - lead)
                gloss = range(heading, len(words))
                if not self.asides.names_side(sentence, gloss):
                    silence = Cue(heading, heading + 1, Effect.HYPOTHESIS, looks_back=False)
                    governors[heading:] = [silence] * len(gloss)
                return

    def _carries_over(self, sentence: Sentence, cue: Cue, segment: Segment, had_verb: bool) -> bool:
        """Whether `segment` is one more item of the cue's list, rather than a new statement."""
        if segment.joint is Joint.RELATIVE:
            # "No blunting, which would suggest an effusion" tells what blunting would mean.
            lead = range(cue.start)
            is_bare = len(lead) < _SUBJECT_LENGTH and sentence.finding_starts.isdisjoint(lead)
            is_modal = sentence.words[segment.start] in ("would", "could", "might", "can", "may")
            return not segment.after_comma or (cue.effect is Effect.DENIAL and is_bare and is_modal)
        if segment.joint is Joint.ATTACHMENT:
            return cue.effect is Effect.INFERENCE and cue.end >= segment.start - 3
        if segment.joint is Joint.STOP:
            return False
        if segment.joint is Joint.ALTERNATIVE:
            return True
        if segment.joint is Joint.ADDITION and segment.start - cue.end == 2:
            # "No focal and patchy opacity": the first item is only an adjective.
            is_adjective = sentence.words[cue.end].endswith(ADJECTIVE_ENDINGS)
            if is_adjective and sentence.words[cue.start] == "no":
                return cue.end not in sentence.finding_starts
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
        """True for "the effusion is not large and causes atelectasis"."""
        end = sentence.segment_at(cue.start).end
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
        lead = sentence.words[max(segments[number].start, floor) : cue.end]
        is_singular = not self._grammar.singular_verbs.isdisjoint(lead)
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
        for position in range(max(segments[number].start, floor), cue.start):
            earlier = governors[position]
            if earlier is None or earlier.effect in _HEDGES:
                governors[position] = cue

    def _lacks_subject(self, sentence: Sentence, start: int, end: int) -> bool:
        return all(
            self._segmenter.is_filler(word) or word in self._segmenter.verbs or word == ","
            for word in sentence.words[start:end]
        )


def _doubt_alternatives(
    sentence: Sentence, mentions: Sequence[Span], governors: list[Cue | None]
) -> None:
    """Hedge both findings in "atelectasis or pneumonia"."""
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
