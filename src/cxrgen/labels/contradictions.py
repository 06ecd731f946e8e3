"""Where a report rules out a finding that it also states, or says one thing twice.

The built-in labeler finds the mentions, whichever labeler scores. A user's own rules decide what is
stated and denied, and the built-in ones which words describe it. Hedged findings, devices,
calcified granulomas and the history are not judged. resources/contradictions.yaml says how far a
denial reaches.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cxrgen.labels.engine.claims import Claim, ClaimReader
from cxrgen.labels.engine.segments import Segmenter
from cxrgen.labels.labeler import Labeler
from cxrgen.text.tokens import r2gen_tokens

_REMEMBERED_SENTENCES = 200_000
# Without this limit, a report that loops would have a clash for every pair of its sentences.
_SENTENCES_PER_CLAIM = 10


@dataclass(frozen=True, slots=True)
class Contradiction:
    """The sentence that states `observation`, and the same or another one that rules it out."""

    observation: str
    stating: str
    denying: str


class ClaimIndex:
    """Claims and their sentences' numbers, filed by detail so as not to compare every pair."""

    def __init__(self, claims: Iterable[tuple[int, Claim]]) -> None:
        self._by_detail: dict[tuple[str, str], list[tuple[Claim, list[int]]]] = defaultdict(list)
        sentences: dict[Hashable, list[int]] = {}
        for number, claim in claims:
            key = claim.observation, claim.details, frozenset(claim.places.items())
            if key not in sentences:
                sentences[key] = []
                # A claim is filed under its rarest detail, which every fuller claim has too.
                lists = (self._by_detail[claim.observation, name] for name in claim.details or [""])
                min(lists, key=len).append((claim, sentences[key]))
            if len(sentences[key]) < _SENTENCES_PER_CLAIM and number not in sentences[key]:
                sentences[key].append(number)

    def within(self, fuller: Claim) -> Iterator[tuple[int, Claim]]:
        """The claims on the same observation that have no detail beyond those of `fuller`."""
        for detail in ("", *fuller.details):
            for claim, numbers in self._by_detail.get((fuller.observation, detail), ()):
                if claim.details <= fuller.details:
                    yield from ((number, claim) for number in numbers)


class ContradictionFinder:
    """Reads each sentence once, so reports that share sentences cost little."""

    def __init__(self, labeler: Labeler) -> None:
        self._labeler = labeler
        self.claims = lru_cache(_REMEMBERED_SENTENCES)(ClaimReader(labeler, Segmenter()).read)

    def sentences(self, report: str) -> list[str]:
        """The report's sentences about this film, without its history."""
        return list(self._labeler.sentences(report))

    def in_report(self, report: str) -> list[Contradiction]:
        return self.among(self.sentences(report))

    def among(self, sentences: Iterable[str]) -> list[Contradiction]:
        """Sentences clash in pairs, whatever their order and whatever else is said."""
        texts = list(dict.fromkeys(sentences))
        claims = list(enumerate(map(self.claims, texts)))
        if not (named := {claim.observation for _, made in claims for claim in made.stated}):
            return []
        denied = ClaimIndex(
            (n, c) for n, made in claims for c in made.denied if c.observation in named
        )
        normal = ClaimIndex(
            (n, c) for n, made in claims for c in made.normal if c.observation in named
        )
        found = []
        for stating, made in claims:
            for finding in made.stated:
                # "Clear lungs with slight atelectasis" makes its own exception.
                others = (pair for pair in normal.within(finding) if pair[0] != stating)
                denials = (*denied.within(finding), *others)
                denying = {number for number, denial in denials if denial.rules_out(finding)}
                found += [
                    Contradiction(finding.observation, texts[stating], texts[number])
                    for number in sorted(denying)
                ]
        return list(dict.fromkeys(found))


finder_for = lru_cache(maxsize=1)(ContradictionFinder)


def contradictions(report: str, labeler: Labeler) -> list[Contradiction]:
    """Every clash in `report`. Calls with the same labeler share what has been read."""
    return finder_for(labeler).in_report(report)


def repeats(report: str, labeler: Labeler) -> list[tuple[str, str]]:
    """Pairs of sentences of which the second says again something that the first said."""
    finder, found = finder_for(labeler), []
    # Exact repeats are taken out first, so a report that loops costs little.
    different: dict[tuple[str, ...], str] = {}
    for sentence in finder.sentences(report):
        if (words := _words(sentence)) in different:
            found.append((different[words], sentence))
        different.setdefault(words, sentence)
    texts = list(different.values())
    claims = [finder.claims(text) for text in texts]
    # Clear lungs beside "no consolidation" is a general claim and a particular one: no repeat.
    pairs = {
        *_pairs([made.stated for made in claims], _adds_nothing),
        *_pairs([made.denied for made in claims], operator.eq),
        *_pairs([made.normal for made in claims], operator.eq),
    }
    return found + [(texts[first], texts[second]) for first, second in sorted(pairs)]


@lru_cache(_REMEMBERED_SENTENCES)
def _words(sentence: str) -> tuple[str, ...]:
    return tuple(token for token in r2gen_tokens(sentence) if token != ".")


def _pairs(
    claims: Sequence[Sequence[Claim]], is_repeat: Callable[[Claim, Claim], bool]
) -> Iterator[tuple[int, int]]:
    """The numbers of each two sentences in which a claim of one repeats a claim of the other."""
    numbered = [(number, claim) for number, made in enumerate(claims) for claim in made]
    # Only an observation that two sentences speak of can be repeated, and most reports have none.
    last = {claim.observation: number for number, claim in numbered}
    shared = {claim.observation for number, claim in numbered if last[claim.observation] != number}
    if not (numbered := [pair for pair in numbered if pair[1].observation in shared]):
        return
    index = ClaimIndex(numbered)
    for number, fuller in numbered:
        for other, claim in index.within(fuller):
            if other != number and is_repeat(claim, fuller):
                yield min(number, other), max(number, other)


def _adds_nothing(claim: Claim, fuller: Claim) -> bool:
    return all(named <= fuller.places.get(axis, set()) for axis, named in claim.places.items())
