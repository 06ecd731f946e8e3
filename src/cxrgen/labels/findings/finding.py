"""A finding as a report states it, and how its repeated mentions become one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from cxrgen.labels.findings.lexicon import Change, Side, Size, Zone, lexicon

SIZES: tuple[Size, ...] = get_args(Size)
ZONES: tuple[Zone, ...] = get_args(Zone)


@dataclass(frozen=True, slots=True)
class Finding:
    """`name` is a key of the lexicon. What the report does not say is None or empty."""

    name: str
    side: Side | None = None
    zones: frozenset[Zone] = frozenset()
    size: Size | None = None
    hedged: bool = False
    change: Change | None = None
    # The sentences that state it.
    sentences: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        """As in "effusion (left, small, hedged)"."""
        zones = (zone for zone in ZONES if zone in self.zones)
        details = [self.side, *zones, self.size, self.change, "hedged" if self.hedged else None]
        described = ", ".join(filter(None, details))
        return f"{self.name} ({described})" if described else self.name


@dataclass(frozen=True, slots=True)
class Reading:
    """One report's findings, in the lexicon's order."""

    findings: tuple[Finding, ...]
    # The names of the findings that the report denies and nowhere states.
    denied: frozenset[str]
    # False if the report neither states a finding nor shows the chest to be normal.
    readable: bool
    # Each finding that the report states and also rules out, and whether it does so in its words.
    contradicted: frozenset[tuple[str, bool]] = frozenset()


def merge(mentions: Iterable[Finding]) -> tuple[Finding, ...]:
    """One finding for each name, or one for each side where the sides differ."""
    groups: dict[str, list[Finding]] = {}
    for mention in mentions:
        groups.setdefault(mention.name, []).append(mention)
    named = (groups[name] for name in lexicon().findings if name in groups)
    return tuple(finding for group in named for finding in _by_side(group))


def _by_side(mentions: Sequence[Finding]) -> list[Finding]:
    sides: tuple[Side, ...] = ("left", "right")
    mentions = sorted(mentions, key=lambda mention: mention.side == "bilateral")
    found = [
        _combine(of_side, mentions, side)
        for side in sides
        if (of_side := [mention for mention in mentions if mention.side in (side, "bilateral")])
    ]
    if len(found) == 2 and replace(found[0], side="right") == found[1]:
        return [_combine([m for m in mentions if m.side], mentions, "bilateral")]
    return found or [_combine(mentions, mentions, None)]


def _combine(of_side: Sequence[Finding], mentions: Sequence[Finding], side: Side | None) -> Finding:
    """Merge the mentions `of_side`. Those that name no side supply the details that are missing."""
    known = [*of_side, *(mention for mention in mentions if mention.side is None)]
    return Finding(
        of_side[0].name,
        side,
        frozenset().union(*(mention.zones for mention in known)),
        next((mention.size for mention in known if mention.size), None),
        all(mention.hedged for mention in of_side),
        next((mention.change for mention in known if mention.change), None),
        tuple(dict.fromkeys(text for mention in known for text in mention.sentences)),
    )
