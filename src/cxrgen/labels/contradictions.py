"""Where a report contradicts itself: it states a finding that it also rules out."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from cxrgen.labels.engine.claims import Claim, ClaimReader
from cxrgen.labels.engine.history import HistoryFilter
from cxrgen.labels.engine.segments import Segmenter
from cxrgen.labels.labeler import Labeler

_REMEMBERED_SENTENCES = 50_000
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
        segmenter = Segmenter()
        self._history = HistoryFilter(segmenter.grammar)
        self.claims = lru_cache(_REMEMBERED_SENTENCES)(ClaimReader(labeler, segmenter).read)

    def sentences(self, report: str) -> list[str]:
        """The report's sentences about this film, without its history."""
        return self._history.sentences(report)

    def in_report(self, report: str) -> list[Contradiction]:
        return self.among(self.sentences(report))

    def among(self, sentences: Iterable[str]) -> list[Contradiction]:
        """Sentences clash in pairs, whatever their order and whatever else is said."""
        texts = list(dict.fromkeys(sentences))
        claims = list(enumerate(map(self.claims, texts)))
        denied = ClaimIndex((number, claim) for number, made in claims for claim in made.denied)
        normal = ClaimIndex((number, claim) for number, made in claims for claim in made.normal)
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


def contradictions(report: str, labeler: Labeler) -> list[Contradiction]:
    """Every clash in `report`. Calls with the same labeler share what has been read."""
    return finder_for(labeler).in_report(report)


finder_for = lru_cache(maxsize=1)(ContradictionFinder)
