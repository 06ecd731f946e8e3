"""Words that name a finding only in some company: "fluid" in the pleura, "infection" in a lung."""

from collections.abc import Sequence

from cxrgen.labels.engine.phrases import END, Span
from cxrgen.labels.engine.rule_files import Rule, words_in
from cxrgen.labels.engine.segments import Joint, Segmenter, Sentence

# In words: how far a place may be, how far a word that owns the phrase, and a name's length.
_PLACE_REACH, _OWNER_REACH, _NAME_LENGTH = 14, 3, 6
# How far, in words, an `unless_near` or `only_near` word reaches.
_NEAR = 6
_IN_LUNG = frozenset({"lung", "lungs", "pulmonary", "lobe", "zone", "base", "apex", "hemithorax"})


class Contexts:
    def __init__(self, segmenter: Segmenter) -> None:
        grammar = segmenter.grammar
        self._stops = {words[0] for words in grammar.joints.stop if len(words) == 1}
        self._name_ends = (
            words_in(grammar.joints) - {"the", "a", "an"} | segmenter.verbs | grammar.prepositions
        ) | {END, ",", "?", ":"}
        self._small_words = (
            self._name_ends
            | words_in([grammar.explanations, grammar.landmarks, grammar.examples])
            | words_in([grammar.fillers, grammar.openers, grammar.weak_openers, grammar.sightings])
            | segmenter.cue_ends
        )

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

    def is_elsewhere(self, sentence: Sentence, span: Span, rule: Rule) -> bool:
        """Whether the phrase is said of another part of the body than the rule's."""
        return _is_near_another_organ(sentence, span, rule) or self.is_of_another_kind(
            sentence.words, span, rule
        )

    def is_of_another_kind(self, words: Sequence[str], span: Span, rule: Rule) -> bool:
        """Whether a word outside the rule's `kinds` qualifies it, as in "*ear* infection"."""
        if not rule.kinds:
            return False
        start, end = span
        qualifiers = [words[start - 1]] if start else []
        if end < len(words) and words[end] in ("of", "in", "at", "involving"):
            name = words[end + 1 : end + 1 + _NAME_LENGTH]
            length = next((at for at, word in enumerate(name) if word in self._name_ends), None)
            if rule.kinds.isdisjoint(name[:length]):
                qualifiers += name[:length][-1:]
        return any(
            word.isalpha()
            and word.strip("x")
            and word not in rule.kinds
            and word not in self._small_words
            and not word.endswith(("ing", "ly", "ed"))
            for word in qualifiers
        )


def lacks_context(words: Sequence[str], span: Span, rule: Rule) -> bool:
    """Whether none of the rule's `only_near` words is near."""
    start, end = span
    near = words[max(0, start - _NEAR) : end + _NEAR]
    return bool(rule.only_near) and rule.only_near.isdisjoint(near)


def _is_near_another_organ(sentence: Sentence, span: Span, rule: Rule) -> bool:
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
    place = next((at for at in after if words[at] == "in"), None)
    if place and _IN_LUNG.isdisjoint(words[max(0, start - _NEAR) : after.stop]):
        near += range(place, after.stop)
    return any(words[at] in rule.unless_near and at not in sentence.landmarks for at in near)
