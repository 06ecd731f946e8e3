"""Words that name a finding only in some company: "fluid" in the pleura, "infection" in a lung."""

from collections.abc import Sequence
from itertools import takewhile

from cxrgen.labels.engine.phrases import END, Span
from cxrgen.labels.engine.rule_files import Rule, words_in
from cxrgen.labels.engine.segments import Joint, Segmenter, Sentence

# In words: how far a place may be, how far a word that owns the phrase, and a name's length.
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


class Contexts:
    def __init__(self, segmenter: Segmenter) -> None:
        grammar = segmenter.grammar
        self._stops = {words[0] for words in grammar.joints.stop if len(words) == 1}
        self._name_ends = (
            words_in(grammar.joints) - {"the", "a", "an"} | segmenter.verbs | grammar.prepositions
        ) | {END, ",", "?", ":"}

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
        return _is_near_another_organ(sentence, span, rule) or self.is_at_another_site(
            sentence.words, span, rule
        )

    def is_at_another_site(self, words: Sequence[str], span: Span, rule: Rule) -> bool:
        """Whether it is said of one of the rule's `sites`, as in "*ear* infection"."""
        if not rule.sites:
            return False
        start, end = span
        named = [*words[max(0, start - 1) : start]]
        if end < len(words) and words[end] in ("of", "in", "at", "involving", "around"):
            after = words[end + 1 : end + 1 + _NAME_LENGTH]
            name = list(takewhile(lambda word: word not in self._name_ends, after))
            # "In a kidney recipient" names no site.
            named += name if words[end] == "of" and _OF_LUNG.isdisjoint(name) else name[-1:]
        # In "gas in the neck suggests infection", the clause has no lung to be infected.
        for at in reversed(range(max(0, start - _PLACE_REACH), start)):
            is_parted = words[at] in (",", "and") and words[at + 1] not in _HEDGES
            if is_parted or words[at] in self._stops or words[at] in ("no", "without"):
                break
            if _OF_LUNG.isdisjoint(words[max(0, at - _NEAR) : end + _NEAR]):
                named.append(words[at])
        return not rule.sites.isdisjoint(named)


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
