"""Where a report contradicts itself: it states a finding that it also rules out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from cxrgen.labels.engine.claim_index import ClaimIndex
from cxrgen.labels.engine.claims import ClaimReader
from cxrgen.labels.engine.history import HistoryFilter
from cxrgen.labels.engine.rule_files import DEFAULT_RULES, CueFile, GrammarFile, read_rule_file
from cxrgen.labels.engine.segments import Segmenter
from cxrgen.labels.labeler import Labeler

_REMEMBERED_SENTENCES = 50_000


@dataclass(frozen=True, slots=True)
class Contradiction:
    """The sentence that states `observation`, and the one that rules it out. They may be one."""

    observation: str
    stating: str
    denying: str


class ContradictionFinder:
    """Reads each sentence once, so reports that share sentences cost little."""

    def __init__(self, labeler: Labeler) -> None:
        grammar = read_rule_file(DEFAULT_RULES / "grammar.yaml", GrammarFile)
        segmenter = Segmenter(grammar, read_rule_file(DEFAULT_RULES / "cues.yaml", CueFile))
        self._history = HistoryFilter(grammar)
        self.claims = lru_cache(_REMEMBERED_SENTENCES)(ClaimReader(labeler, segmenter).read)

    def sentences(self, report: str) -> list[str]:
        """Those about this film."""
        return list(self._history.sentences(report))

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
