"""Where a report says one thing twice, in the same words or in others."""

from itertools import combinations, product

from cxrgen.labels.contradictions import finder_for
from cxrgen.labels.engine.claims import Claim, Claims
from cxrgen.labels.labeler import Labeler
from cxrgen.text.tokens import r2gen_tokens


def repeats(report: str, labeler: Labeler) -> list[tuple[str, str]]:
    """Pairs of sentences of which the second says again something that the first said."""
    finder, found = finder_for(labeler), []
    # By their words, so that a report that loops costs no more than its different sentences.
    different: dict[tuple[str, ...], str] = {}
    for sentence in finder.sentences(report):
        if (words := _words(sentence)) in different:
            found.append((different[words], sentence))
        different.setdefault(words, sentence)
    pairs = combinations(different.values(), 2)
    return found + [pair for pair in pairs if _share(*map(finder.claims, pair))]


def _words(sentence: str) -> tuple[str, ...]:
    return tuple(token for token in r2gen_tokens(sentence) if token != ".")


def _share(first: Claims, second: Claims) -> bool:
    """Clear lungs beside "no consolidation" is a general claim and a particular one: no repeat."""
    stated = product(first.stated, second.stated)
    return (
        any(_adds_nothing(one, other) or _adds_nothing(other, one) for one, other in stated)
        or any(claim in first.denied for claim in second.denied)
        or any(claim in first.normal for claim in second.normal)
    )


def _adds_nothing(claim: Claim, fuller: Claim) -> bool:
    return (
        claim.observation == fuller.observation
        and claim.details <= fuller.details
        and all(own <= fuller.places.get(axis, set()) for axis, own in claim.places.items())
    )
