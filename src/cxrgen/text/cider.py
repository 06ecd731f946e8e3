"""CIDEr-D of one report at a time, against fixed document frequencies.

pycocoevalcap takes the frequencies from each call's references, so it cannot compare one batch with
another. This gives its values without importing it, for early stopping and rewards.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import add
from typing import NamedTuple

NGram = str  # Its words, each with a space. A string keeps its hash, which a tuple does not.

ORDERS = range(1, 5)
LENGTH_SIGMA = 6.0
SCALE = 10.0


class WeightedText(NamedTuple):
    """A text's tf-idf vectors and their norms, one of each per n-gram order."""

    vectors: list[dict[NGram, float]]
    norms: list[float]
    bigrams: int


class Cider:
    """Scores from 0 to 10. An n-gram counts for more the fewer reports of `corpus` hold it."""

    def __init__(self, corpus: Sequence[Sequence[str]]) -> None:
        frequencies = document_frequencies(corpus)
        self._unseen_idf = math.log(max(len(corpus), 1))
        self._idf = {
            ngram: self._unseen_idf - math.log(count) for ngram, count in frequencies.items()
        }

    def score(self, generated: Sequence[str], reference: Sequence[str]) -> float:
        return similarity(self.weigh(generated), self.weigh(reference))

    def score_each(
        self, candidates: Iterable[Sequence[str]], reference: Sequence[str]
    ) -> list[float]:
        wanted = self.weigh(reference)
        return [similarity(self.weigh(generated), wanted) for generated in candidates]

    def weigh(self, tokens: Sequence[str]) -> WeightedText:
        """This is most of the cost of `score`, so weigh a text once to compare it many times."""
        vectors = [self._vector(ngrams) for ngrams in ngrams_by_order(tokens)]
        norms = [math.hypot(*vector.values()) for vector in vectors]
        return WeightedText(vectors, norms, bigrams=max(len(tokens) - 1, 0))

    def _vector(self, ngrams: list[NGram]) -> dict[NGram, float]:
        idf, unseen = self._idf.get, self._unseen_idf
        vector = {ngram: idf(ngram, unseen) for ngram in ngrams}
        if len(vector) < len(ngrams):  # Counting is slow, and few long n-grams repeat.
            for ngram, count in Counter(ngrams).items():
                if count > 1:
                    vector[ngram] *= count
        return vector


def similarity(generated: WeightedText, reference: WeightedText) -> float:
    """The mean clipped cosine over the orders, times a Gaussian penalty on the length gap."""
    cosines = 0.0
    for ours, our_norm, theirs, their_norm in zip(
        generated.vectors, generated.norms, reference.vectors, reference.norms, strict=True
    ):
        if our_norm and their_norm:
            # Summed in the dict's order: a set's order would change the last digit from run to run.
            overlap = 0.0
            for ngram in filter(theirs.__contains__, ours):
                weight, wanted = ours[ngram], theirs[ngram]
                overlap += (weight if weight < wanted else wanted) * wanted
            cosines += overlap / (our_norm * their_norm)
    gap = generated.bigrams - reference.bigrams
    return SCALE * cosines / len(ORDERS) * math.exp(-(gap**2) / (2 * LENGTH_SIGMA**2))


def document_frequencies(corpus: Iterable[Sequence[str]]) -> Counter[NGram]:
    return Counter(ngram for tokens in corpus for ngram in set().union(*ngrams_by_order(tokens)))


def ngrams_by_order(tokens: Sequence[str]) -> list[list[NGram]]:
    orders = [words := [f"{token} " for token in tokens]]
    for order in ORDERS[1:]:
        orders.append(list(map(add, orders[-1], words[order - 1 :])))
    return orders
