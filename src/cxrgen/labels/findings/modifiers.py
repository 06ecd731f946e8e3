"""Which mention each word of side, zone, size or change belongs to."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cxrgen.labels.engine.phrases import PhraseIndex, Span
from cxrgen.labels.engine.scopes import value_under
from cxrgen.labels.engine.segments import LIST_JOINTS, Joint, Segmenter, Sentence
from cxrgen.labels.findings.finding import SIZES, Finding
from cxrgen.labels.findings.lexicon import DEVICES, ModifierFile, lexicon
from cxrgen.labels.observations import NEGATIVE

_AXES = ("side", "implied_side", "zone", "size", "change")
# The tokeniser may part "3.5 cm" at its point.
_LENGTH = re.compile(r"\b(\d{1,3})(?:[ .](\d))? ?(mm|millimet|cm|centimet)")
# The usual limits: a nodule under 1 cm is small, and over 3 cm it is a mass.
_SMALL_MM, _LARGE_MM = 10, 30
# How many segments away a modifier may stand.
_REACH = 4

_BySegment = dict[int, list[Span]]


@dataclass(frozen=True, slots=True)
class Modifier:
    axis: str
    value: Any
    span: Span
    segment: int


class Modifiers:
    def __init__(self, file: ModifierFile, segmenter: Segmenter) -> None:
        self._breaks = segmenter.verbs | segmenter.grammar.prepositions | {"with"}
        # "Worse on the left" compares sides, not films.
        not_changes = (*file.false_changes, *file.side["bilateral"])
        ignored = dict.fromkeys(_AXES, file.ignored) | {"change": not_changes}
        self._indexes = {
            axis: PhraseIndex({None: ignored[axis], **getattr(file, axis)}) for axis in _AXES
        }

    def attach(
        self, sentence: Sentence, mentions: Sequence[Span], described: set[int]
    ) -> dict[Span, list[Modifier]]:
        """The modifiers of each mention, denied ones too. `mentions` are in order.

        A `described` segment, such as "the right lung is clear", keeps its modifiers.
        """
        inside: _BySegment = {}
        for span in mentions:
            inside.setdefault(sentence.segment_of[span[0]], []).append(span)
        modifiers = list(self.find(sentence))
        starts = {modifier.span[0] for modifier in modifiers}
        attached: dict[Span, list[Modifier]] = {span: [] for span in mentions}
        for modifier in modifiers:
            if modifier.segment in inside:
                owner: Span | None = self._in_segment(sentence, modifier, inside)
            elif modifier.segment in described:
                continue
            else:
                owner = self._in_neighbour(sentence, modifier.segment, inside, starts)
            # "The heart is large" gives no size, and "increased markings" no change.
            if owner and not (owner == modifier.span and modifier.axis in ("size", "change")):
                attached[owner].append(modifier)
        return attached

    def find(self, sentence: Sentence) -> Iterator[Modifier]:
        words = sentence.words
        for axis, index in self._indexes.items():
            for match in index.find(words):
                for value in filter(None, match.meanings):
                    # "No change in" and the like lie between segments, and belong to the next.
                    leads_on = axis == "change" and words[match.end] == "in"
                    segment = sentence.segment_of[match.end if leads_on else match.start]
                    yield Modifier(axis, value, match.span, segment)
        for start, word in enumerate(words):
            if word[0].isdigit() and (length := _LENGTH.match(" ".join(words[start : start + 3]))):
                if start and words[start - 1].isdigit() and len(word.rstrip("cm")) == 1:
                    continue
                mm = float(f"{length[1]}.{length[2] or 0}") * (10 if length[3][0] == "c" else 1)
                size = "small" if mm < _SMALL_MM else "large" if mm > _LARGE_MM else "moderate"
                yield Modifier("diameter", size, (start, start + 1), sentence.segment_of[start])

    def _in_segment(self, sentence: Sentence, modifier: Modifier, inside: _BySegment) -> Span:
        """The next mention if the modifier leads up to it, or else the one before."""
        segment = sentence.segments[modifier.segment]
        # A segment that was cut off with no joining word still belongs to the mention before it:
        # "nodule | again seen on the left".
        mentions = [
            span for span in inside.get(modifier.segment - 1, ()) if span[1] == segment.start
        ]
        mentions += inside[modifier.segment]
        start, end = modifier.span
        count = bisect_right(mentions, start, key=lambda span: span[0])
        if count == 0:
            return mentions[0]
        before = mentions[count - 1]
        if count == len(mentions) or start < before[1]:
            return before
        after = mentions[count]
        is_parted = any(end <= cue.start < after[0] for cue in segment.cues)
        is_parted |= not self._breaks.isdisjoint(sentence.words[end : after[0]])
        return before if is_parted else after

    def _in_neighbour(
        self, sentence: Sentence, number: int, inside: _BySegment, starts: set[int]
    ) -> Span | None:
        """The mention for a modifier whose segment has none: "*left* and right effusions"."""
        segments = sentence.segments
        segment = segments[number]
        if any(value_under(cue) == NEGATIVE for cue in segment.cues):
            return None  # "Small on the left, none on the right".
        before = after = None
        for other in range(number - 1, max(number - _REACH, 0) - 1, -1):
            if segments[other + 1].joint is Joint.STOP and segments[other + 1].after_verb:
                break
            if other in inside:
                before = inside[other][-1]
                break
        for other in range(number + 1, min(number + _REACH + 1, len(segments))):
            if other in inside:
                after = inside[other][0]
                break
        if before is None or after is None:
            return before or after
        following = segments[number + 1]
        leads_on = (
            following.joint in LIST_JOINTS
            and (following.joint is not Joint.COMMA or segment.end - segment.start == 1)
            and following.start in starts
            and self._breaks.isdisjoint(sentence.words[segment.start : segment.end])
            and not sentence.words[segment.end - 1].startswith(("lobe", "base", "lung", "zone"))
        )
        return after if leads_on else before


def describe(finding: Finding, start: int, modifiers: Sequence[Modifier]) -> Iterator[Finding]:
    """The finding with its details, once for each side: "small left and large right effusions".

    `start` is the position of the finding's name.
    """
    definition = lexicon().findings[finding.name]
    modifiers = [
        modifier
        for modifier in modifiers
        if modifier.axis.removeprefix("implied_") in {*definition.has, "change"}
    ]
    sides = _on("side", modifiers) or _on("implied_side", modifiers)
    if definition.region == DEVICES:
        # The side that it enters from comes before that of its tip.
        sides = [side for side in sides if side.span[0] < start] or sides[:1]
    if {"left", "right"} <= {side.value for side in sides}:
        sides = [side for side in sides if side.value != "bilateral"]
    sides = list({(side.value, side.segment): side for side in sides}.values())
    if not sides:
        yield _detailed(finding, modifiers, modifiers)
    for side in sides:
        # What is said beside another side is not said of this one.
        others = {other.segment for other in sides if other.value != side.value} - {side.segment}
        beside = [modifier for modifier in modifiers if modifier.segment not in others]
        shared = beside if side.value == "bilateral" else modifiers
        yield _detailed(replace(finding, side=side.value), beside, shared)


def _detailed(finding: Finding, beside: Sequence[Modifier], shared: Sequence[Modifier]) -> Finding:
    sizes = _on("diameter", beside) or _on("size", beside) or _on("size", shared)
    changes = _on("change", beside) or _on("change", shared)
    return replace(
        finding,
        zones=frozenset(zone.value for zone in _on("zone", beside) or _on("zone", shared)),
        size=max((size.value for size in sizes), key=SIZES.index, default=None),
        change=changes[0].value if changes else None,
    )


def _on(axis: str, modifiers: Sequence[Modifier]) -> list[Modifier]:
    return [modifier for modifier in modifiers if modifier.axis == axis]
