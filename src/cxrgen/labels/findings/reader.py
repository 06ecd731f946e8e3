"""Reads a report as findings, each with its side, zone, size, certainty and change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from cxrgen.labels.contradictions import finder_for
from cxrgen.labels.engine.matcher import Occurrence
from cxrgen.labels.engine.phrases import END, positions_in, split_words
from cxrgen.labels.engine.rule_files import read_rule_file
from cxrgen.labels.engine.segments import Joint, Sentence
from cxrgen.labels.findings.finding import Finding, Reading, merge
from cxrgen.labels.findings.lexicon import FINDING_RULES, ModifierFile, lexicon
from cxrgen.labels.findings.mentions import MentionFinder, Parse
from cxrgen.labels.findings.modifiers import Modifier, Modifiers, describe
from cxrgen.labels.labeler import Mention, builtin_labeler
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, POSITIVE, UNCERTAIN

# Systems are scored against the same references, and reports share most of their sentences.
_CACHED = 20_000
# A finding in `_SHADOWS` that names no place takes that of a neighbouring finding in `_PLACES`.
_SHADOWS = ("lungs", "pleura")
_PLACES = (*_SHADOWS, "diaphragm and soft tissues")
_VAGUE = ("other", "other_device")

# A finding, and the words that name and limit it.
_Named = tuple[str, frozenset[str]]


@dataclass(frozen=True, slots=True)
class _FindingStatement:
    stated: Sequence[Finding]
    denied: frozenset[str]
    # The phrases that name its findings.
    terms: Sequence[str]
    # Whether the sentence opens with "this" or the like.
    refers_back: bool
    stated_as: frozenset[_Named]
    denied_as: frozenset[_Named]


@dataclass(slots=True)
class _Described:
    """What one mention states."""

    findings: list[Finding]
    segment: int
    # Whether the finding's name has no side before it.
    is_bare: bool


class FindingReader:
    """Negation, hedges and history follow the labeler's built-in rules."""

    def __init__(self) -> None:
        self._labeler = builtin_labeler()
        file = read_rule_file(FINDING_RULES / "modifiers.yaml", ModifierFile)
        self._finder = MentionFinder(lexicon(), self._labeler.segmenter)
        self._modifiers = Modifiers(file, self._labeler.segmenter)
        self._pronouns, self._bare_denial = file.pronouns, file.bare_denial | {",", END}
        self._stand_ins = {entry.observation: name for name, entry in lexicon().findings.items()}
        self._statement = lru_cache(_CACHED)(self._read_sentence)

    def read(self, text: str) -> Reading:
        # Each mention is kept once, however often its sentence is repeated.
        labelled: dict[str, dict[Mention, None]] = {}
        for mention in self._labeler.explain(text):
            if mention.value != NEGATIVE:
                labelled.setdefault(mention.sentence, {})[mention] = None
        sentences = self._labeler.sentences(text)
        statements = [
            self._statement(sentence, tuple(labelled.get(sentence, ()))) for sentence in sentences
        ]
        if not labelled and not self._is_readable(text, statements):
            return Reading((), frozenset(), readable=False)
        stated: list[Finding] = []
        last: Sequence[Finding] = ()
        for statement in statements:
            source = last if statement.refers_back else ()
            last = [_placed(finding, source) for finding in statement.stated]
            stated += last
        denied = frozenset().union(*(statement.denied for statement in statements))
        contradicted = (
            self._contradicted(dict(zip(sentences, statements, strict=True))) if stated else ()
        )
        names = {finding.name for finding in stated}
        return Reading(
            merge(stated), _shared(denied - names), True, _shared(frozenset(contradicted))
        )

    def _contradicted(
        self, statements: Mapping[str, _FindingStatement]
    ) -> Iterator[tuple[str, bool]]:
        """The labeler's contradictions leave out hedges, and all but its 14 observations."""
        denials = frozenset().union(*(said.denied_as for said in statements.values()))
        for name, words in (named for said in statements.values() for named in said.stated_as):
            if any(name == denied and denying <= words for denied, denying in denials):
                yield name, True
        for clash in finder_for(self._labeler).among(statements):
            for finding in statements[clash.stating].stated:
                as_observation = self._labeler.label(finding.name.replace("_", " "))
                if (
                    finding.name in statements[clash.denying].denied
                    or as_observation.get(clash.observation) == POSITIVE
                ):
                    yield finding.name, False

    def _is_readable(self, text: str, statements: Sequence[_FindingStatement]) -> bool:
        """Whether a text in which the labeler finds nothing wrong was understood."""
        terms = [term for statement in statements if statement.stated for term in statement.terms]
        if not terms:
            return self._labeler.label(text)[NO_FINDING] == POSITIVE
        # A text that the labeler cannot read, though it knows the terms, is a refusal or foreign.
        return self._labeler.is_readable(text) or not any(map(self._labeler.is_readable, terms))

    def _read_sentence(self, text: str, labelled: Sequence[Mention]) -> _FindingStatement:
        parse = self._finder.parse(text)
        sentence, words = parse.sentence, parse.sentence.words
        items = []
        if stated := [mention for mention in parse.mentions if mention.value != NEGATIVE]:
            attached = self._modifiers.attach(sentence, parse.spans, parse.described)
            for mention in stated:
                modifiers = [modifier for span in mention.spans for modifier in attached[span]]
                items.append(_item(text, sentence, mention, modifiers))
            _share_places(sentence, items)
        for mention in dict.fromkeys(self._borrowed(labelled, parse, is_alone=not stated)):
            modifiers = [] if stated else list(self._modifiers.find(sentence))
            items.append(_item(text, sentence, mention, modifiers))
        return _FindingStatement(
            [finding for item in items for finding in item.findings],
            frozenset(mention.name for mention in parse.mentions if mention.value == NEGATIVE),
            [sentence.quote(*span) for span in parse.spans],
            words[words[0] == "the"] in self._pronouns,
            frozenset(self._as_stated(sentence, mention) for mention in stated),
            frozenset(self._as_denied(parse)),
        )

    def _as_stated(self, sentence: Sentence, mention: Occurrence) -> _Named:
        segment = sentence.segment_at(mention.spans[0][0])
        return mention.name, self._telling(sentence.words[segment.start : segment.end])

    def _as_denied(self, parse: Parse) -> Iterator[_Named]:
        """Every other word of the sentence limits a denial, as "left" or "other" does."""
        named, words = positions_in(parse.spans), parse.sentence.words
        limits = [word for place, word in enumerate(words) if place not in named]
        for mention in parse.mentions:
            if mention.value == NEGATIVE:
                # An organ that is called normal denies the finding under any name.
                name = () if mention.spans[1:] else words[slice(*mention.spans[0])]
                yield mention.name, self._telling([*name, *limits])

    def _telling(self, words: Sequence[str]) -> frozenset[str]:
        return frozenset(word.removesuffix("s") for word in words if word not in self._bare_denial)

    def _borrowed(
        self, labelled: Sequence[Mention], parse: Parse, is_alone: bool
    ) -> Iterator[Occurrence]:
        """The findings that only the labeler has words for, such as a cardiothoracic ratio."""
        for mention in labelled:
            name = self._stand_ins.get(mention.observation)
            is_new = parse.known.isdisjoint(split_words(mention.phrase))
            # Beside another finding, a vague one is most often a second name for it.
            if name and is_new and (is_alone or name not in _VAGUE):
                yield Occurrence(name, mention.value, ((0, 0),))


_shared_reader = cache(FindingReader)


@lru_cache(_CACHED)
def _shared(names: frozenset[Any]) -> frozenset[Any]:
    """Equal sets become one object, since they are much of a reading's memory."""
    return names


@lru_cache(_CACHED)
def read_findings(text: str) -> Reading:
    return _shared_reader().read(text)


def _item(
    text: str, sentence: Sentence, mention: Occurrence, modifiers: list[Modifier]
) -> _Described:
    start = mention.spans[0][0]
    finding = Finding(mention.name, hedged=mention.value == UNCERTAIN, sentences=(text,))
    return _Described(
        list(describe(finding, start, modifiers)),
        sentence.segment_of[start],
        not any(modifier.axis == "side" and modifier.span[0] < start for modifier in modifiers),
    )


def _share_places(sentence: Sentence, items: list[_Described]) -> None:
    """Copy places between neighbours: "scar or mass at the base", "basal opacity, likely mass"."""
    pairs = list(pairwise(items))
    for item, following in reversed(pairs):
        between = sentence.segments[item.segment + 1 : following.segment + 1]
        joints = {segment.joint for segment in between}
        if joints <= {Joint.ALTERNATIVE} or (following.is_bare and Joint.STOP not in joints):
            item.findings = [_placed(finding, following.findings) for finding in item.findings]
    for previous, item in pairs:
        item.findings = [_placed(finding, previous.findings) for finding in item.findings]


def _placed(finding: Finding, sources: Sequence[Finding]) -> Finding:
    """Give a finding in the lungs or pleura that names no side the place of the `sources`."""
    definitions = lexicon().findings
    definition = definitions[finding.name]
    sources = [source for source in sources if definitions[source.name].region in _PLACES]
    if finding.side or definition.region not in _SHADOWS or "side" not in definition.has:
        return finding
    sides = {source.side for source in sources} - {None}
    zones = frozenset().union(*(source.zones for source in sources if "zone" in definition.has))
    if finding.zones and zones and finding.zones.isdisjoint(zones):
        return finding
    side = "bilateral" if len(sides) > 1 else next(iter(sides), None)
    return replace(finding, side=side, zones=finding.zones or zones)
