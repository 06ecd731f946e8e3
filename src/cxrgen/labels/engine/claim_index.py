"""A report's claims by their details, so that no claim is compared with every other."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from cxrgen.labels.engine.claims import Claim

# A report that loops would otherwise have a clash for every pair of its sentences.
_SENTENCES_PER_CLAIM = 10


class ClaimIndex:
    """Holds claims, each with the number of its sentence."""

    def __init__(self, claims: Iterable[tuple[int, Claim]]) -> None:
        self._by_detail: dict[tuple[str, str], list[tuple[Claim, list[int]]]] = defaultdict(list)
        sentences: dict[Hashable, list[int]] = {}
        for number, claim in claims:
            key = claim.observation, claim.details, frozenset(claim.places.items())
            if key not in sentences:
                sentences[key] = []
                # Under its rarest detail, which every fuller claim has too.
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
