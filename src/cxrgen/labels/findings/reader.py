"""Reads a report as findings, each with its side, zone, size, certainty and change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

from cxrgen.labels.engine.history import HistoryFilter
from cxrgen.labels.engine.phrases import split_words
from cxrgen.labels.engine.rule_files import DEFAULT_RULES, CueFile, GrammarFile, read_rule_file
from cxrgen.labels.engine.segments import Joint, Segmenter, Sentence
from cxrgen.labels.findings.finding import Finding, Reading, merge
from cxrgen.labels.findings.lexicon import FINDING_RULES, ModifierFile, lexicon
from cxrgen.labels.findings.mentions import Mention, MentionFinder, Parse
from cxrgen.labels.findings.modifiers import Modifier, Modifiers, describe
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.labeler import Mention as Labelled
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, POSITIVE, UNCERTAIN

# Systems share their references, and reports their sentences.
_CACHED = 20_000
# The regions whose findings take their place from a neighbour, and those whose findings give it.
_SHADOWS = ("lungs", "pleura")
_PLACES = (*_SHADOWS, "diaphragm and soft tissues")
_VAGUE = ("other", "other_device")


@dataclass(frozen=True, slots=True)
class _Statement:
    stated: Sequence[Finding]
    denied: frozenset[str]
    # The phrases that name its findings.
    terms: Sequence[str]
    # It opens with "this" or the like.
    refers_back: bool


@dataclass(slots=True)
class _Item:
    """What one mention states."""

    findings: list[Finding]
    segment: int
    # No side comes before its name.
    is_bare: bool


class FindingReader:
    """Negation, hedges and history follow the labeler's built-in rules."""

    def __init__(self) -> None:
        grammar = read_rule_file(DEFAULT_RULES / "grammar.yaml", GrammarFile)
        segmenter = Segmenter(grammar, read_rule_file(DEFAULT_RULES / "cues.yaml", CueFile))
        file = read_rule_file(FINDING_RULES / "modifiers.yaml", ModifierFile)
        self._history = HistoryFilter(grammar)
        self._finder = MentionFinder(lexicon(), segmenter)
        self._modifiers = Modifiers(file, segmenter)
        self._pronouns = file.pronouns
        self._labeler = Labeler()
        self._stand_ins = {own.observation: name for name, own in lexicon().findings.items()}
        self._statement = lru_cache(_CACHED)(self._read_sentence)

    def read(self, text: str) -> Reading:
        # Each mention is kept once, however often its sentence is repeated.
        labelled: dict[str, dict[Labelled, None]] = {}
        for mention in self._labeler.explain(text):
            if mention.value != NEGATIVE:
                labelled.setdefault(mention.sentence, {})[mention] = None
        statements = [
            self._statement(sentence, tuple(labelled.get(sentence, ())))
            for sentence in self._history.sentences(text)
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
        return Reading(merge(stated), denied - {own.name for own in stated}, readable=True)

    def _is_readable(self, text: str, statements: Sequence[_Statement]) -> bool:
        """Of a text in which the labeler finds nothing wrong."""
        terms = [term for statement in statements if statement.stated for term in statement.terms]
        if not terms:
            return self._labeler.label(text)[NO_FINDING] == POSITIVE
        # If it knows the terms and yet cannot read the text, that is a refusal or not English.
        return self._labeler.is_readable(text) or not any(map(self._labeler.is_readable, terms))

    def _read_sentence(self, text: str, labelled: Sequence[Labelled]) -> _Statement:
        parse = self._finder.parse(text)
        sentence, words = parse.sentence, parse.sentence.words
        items = []
        if stated := [mention for mention in parse.mentions if mention.value != NEGATIVE]:
            attached = self._modifiers.attach(sentence, parse.spans, parse.described)
            for mention in stated:
                modifiers = [own for span in mention.spans for own in attached[span]]
                items.append(_item(text, sentence, mention, modifiers))
            _share_places(sentence, items)
        for mention in dict.fromkeys(self._borrowed(labelled, parse, is_alone=not stated)):
            modifiers = [] if stated else list(self._modifiers.find(sentence))
            items.append(_item(text, sentence, mention, modifiers))
        return _Statement(
            [finding for item in items for finding in item.findings],
            frozenset(mention.name for mention in parse.mentions if mention.value == NEGATIVE),
            [sentence.quote(*span) for span in parse.spans],
            words[words[0] == "the"] in self._pronouns,
        )

    def _borrowed(
        self, labelled: Sequence[Labelled], parse: Parse, is_alone: bool
    ) -> Iterator[Mention]:
        """What the labeler alone has words for, such as a cardiothoracic ratio."""
        for mention in labelled:
            name = self._stand_ins.get(mention.observation)
            is_new = parse.known.isdisjoint(split_words(mention.phrase))
            # Beside another finding, a vague one is most often a second name for it.
            if name and is_new and (is_alone or name not in _VAGUE):
                yield Mention(name, mention.value, ((0, 0),))


@cache
def _shared_reader() -> FindingReader:
    return FindingReader()


@lru_cache(_CACHED)
def read_findings(text: str) -> Reading:
    return _shared_reader().read(text)


def _item(text: str, sentence: Sentence, mention: Mention, modifiers: list[Modifier]) -> _Item:
    start = mention.spans[0][0]
    finding = Finding(mention.name, hedged=mention.value == UNCERTAIN, sentences=(text,))
    return _Item(
        list(describe(finding, start, modifiers)),
        sentence.segment_of[start],
        not any(own.axis == "side" and own.span[0] < start for own in modifiers),
    )


def _share_places(sentence: Sentence, items: list[_Item]) -> None:
    """As in "scar or atelectasis at the left base", and "left basal opacity, likely pneumonia"."""
    pairs = list(pairwise(items))
    for item, following in reversed(pairs):
        joints = {own.joint for own in sentence.segments[item.segment + 1 : following.segment + 1]}
        if joints <= {Joint.ALTERNATIVE} or (following.is_bare and Joint.STOP not in joints):
            item.findings = [_placed(own, following.findings) for own in item.findings]
    for previous, item in pairs:
        item.findings = [_placed(own, previous.findings) for own in item.findings]


def _placed(finding: Finding, sources: Sequence[Finding]) -> Finding:
    """A shadow that names no place is where the `sources` are."""
    definitions = lexicon().findings
    own = definitions[finding.name]
    sources = [source for source in sources if definitions[source.name].region in _PLACES]
    if finding.side or own.region not in _SHADOWS or "side" not in own.has:
        return finding
    sides = {source.side for source in sources} - {None}
    zones = frozenset().union(*(source.zones for source in sources if "zone" in own.has))
    if finding.zones and zones and finding.zones.isdisjoint(zones):
        return finding
    side = "bilateral" if len(sides) > 1 else next(iter(sides), None)
    return replace(finding, side=side, zones=finding.zones or zones)
