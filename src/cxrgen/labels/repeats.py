"""Where a report says one thing twice, in the same words or in others."""

import operator
from collections.abc import Callable, Iterator, Sequence

from cxrgen.labels.contradictions import ClaimIndex, finder_for
from cxrgen.labels.engine.claims import Claim
from cxrgen.labels.labeler import Labeler
from cxrgen.text.tokens import r2gen_tokens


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


def _words(sentence: str) -> tuple[str, ...]:
    return tuple(token for token in r2gen_tokens(sentence) if token != ".")


def _pairs(
    claims: Sequence[Sequence[Claim]], is_repeat: Callable[[Claim, Claim], bool]
) -> Iterator[tuple[int, int]]:
    """The numbers of each two sentences in which a claim of one repeats a claim of the other."""
    numbered = [(number, claim) for number, made in enumerate(claims) for claim in made]
    index = ClaimIndex(numbered)
    for number, fuller in numbered:
        for other, claim in index.within(fuller):
            if other != number and is_repeat(claim, fuller):
                yield min(number, other), max(number, other)


def _adds_nothing(claim: Claim, fuller: Claim) -> bool:
    return all(named <= fuller.places.get(axis, set()) for axis, named in claim.places.items())
