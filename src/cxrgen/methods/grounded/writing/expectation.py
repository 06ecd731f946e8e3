"""The CIDEr and BLEU-4 that a draft can expect, given how likely each group of references is.

Both clip an n-gram's count at the reference's. With a column for the first, second and further use
of each n-gram, that clipped count is a dot product, so sparse products score all pairs at once.
"""

import math
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cxrgen.text.cider import (
    LENGTH_SIGMA,
    ORDERS,
    SCALE,
    NGram,
    document_frequencies,
    ngrams_by_order,
)
from cxrgen.text.tokens import r2gen_tokens

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Use = tuple[NGram, int]  # An n-gram, and how often the text has had it before.

_ORDERS = len(ORDERS)
_REMEMBERED_TEXTS = 20_000


class Texts(NamedTuple):
    """Encoded drafts. The matrices have only the `columns` that the drafts use."""

    columns: Integers
    uses: sparse.csr_array  # Ones, with a row for each text and order of n-gram.
    weights: sparse.csr_array  # CIDEr's weights for a candidate.
    lengths: Integers


class Groups(NamedTuple):
    """Means over each group's reports. A group's wording is taken to be alike at every length."""

    weights: sparse.csr_array  # CIDEr's weights for a reference, [uses, groups].
    used: sparse.csr_array  # The share of its reports that have a use, [uses, groups].
    lengths: sparse.csr_array  # The share that have a number of tokens, [groups, numbers].


class Weigher:
    """CIDEr's weights, from the number of reports that hold each n-gram."""

    def __init__(self, reports: int, holding: Mapping[NGram, int]) -> None:
        self.reports, self.holding = reports, holding

    def uses(self, tokens: Sequence[str]) -> Iterator[tuple[Use, int, float, int]]:
        """Each use, with its n-gram's order, unit weight and count."""
        rarest = math.log(max(self.reports, 1))
        for order, ngrams in enumerate(ngrams_by_order(tokens)):
            counts = Counter(ngrams)
            idf = {ngram: rarest - math.log(self.holding.get(ngram, 1)) for ngram in counts}
            norm = max(math.hypot(*(idf[ngram] * counts[ngram] for ngram in counts)), 1e-12)
            for ngram, count in counts.items():
                for use in range(count):
                    yield (ngram, use), order, idf[ngram] / norm, count


class References:
    def __init__(self, weigher: Weigher, uses: Sequence[Use], groups: Groups) -> None:
        self.weigher, self.uses, self.groups = weigher, uses, groups
        self._columns = {use: column for column, use in enumerate(uses)}
        self._encode = lru_cache(_REMEMBERED_TEXTS)(self._encode_text)

    @classmethod
    def of(cls, reports: Sequence[str], phrases: Container[NGram] | None = None) -> Self:
        """Each report is a group. With `phrases`, only those n-grams are kept."""
        corpus = [r2gen_tokens(report) for report in reports]
        weigher = Weigher(len(corpus), document_frequencies(corpus))
        kept = {
            ngram: count
            for ngram, count in weigher.holding.items()
            if phrases is None or ngram in phrases
        }
        columns: dict[Use, int] = {}
        entries = []
        for row, tokens in enumerate(corpus):
            found = [
                (columns.setdefault(use, len(columns)), row, weight * count)
                for use, _, weight, count in weigher.uses(tokens)
                if use[0] in kept
            ]
            entries.append(np.array(found, dtype=np.float64).reshape(-1, 3))
        column, row_of, weights = np.concatenate(entries).T
        places, shape = (column.astype(int), row_of.astype(int)), (len(columns), len(corpus))
        groups = Groups(
            sparse.csr_array((weights, places), shape=shape),
            sparse.csr_array((np.ones(len(weights)), places), shape=shape),
            sparse.csr_array((np.ones(len(corpus)), (range(len(corpus)), list(map(len, corpus))))),
        )
        return cls(Weigher(len(corpus), kept), list(columns), groups)

    def merged(self, shares: sparse.csr_array) -> "References":
        """Average the groups into new ones, by the weights in `shares`, [groups, new groups]."""
        weights, used, lengths = self.groups
        merged = Groups(weights @ shares, used @ shares, (shares.T @ lengths).tocsr())
        return References(self.weigher, self.uses, merged)

    def encode(self, reports: Sequence[str]) -> Texts:
        entries, lengths = zip(*map(self._encode, reports), strict=True)
        rows = np.repeat(np.arange(len(reports)), [len(found) for found in entries])
        column, order, weight = np.concatenate(entries).T
        columns, places = np.unique(column.astype(np.int64), return_inverse=True)

        def matrix(values: Floats, rows: Integers, height: int) -> sparse.csr_array:
            return sparse.csr_array((values, (rows, places)), shape=(height, len(columns)))

        by_order = rows * _ORDERS + order.astype(np.int64)
        return Texts(
            columns,
            matrix(np.ones(len(rows)), by_order, len(reports) * _ORDERS),
            matrix(weight, rows, len(reports)),
            np.array(lengths),
        )

    def expected(self, texts: Texts, probabilities: Floats) -> tuple[Floats, Floats]:
        """CIDEr and BLEU-4, given each group's chance. BLEU is that of the expected counts."""
        weights, used, lengths = self.groups
        # References of one length share CIDEr's penalty, so they are summed first.
        by_length = lengths.multiply(probabilities[:, None]).tocsr()
        numbers = np.arange(lengths.shape[1])
        cosines = texts.weights @ (weights[texts.columns] @ by_length).toarray()
        penalty = np.exp(-((texts.lengths[:, None] - numbers) ** 2) / (2 * LENGTH_SIGMA**2))
        cider = SCALE * (cosines * penalty).sum(axis=1) / _ORDERS

        matches = (texts.uses @ (used[texts.columns] @ probabilities)).reshape(-1, _ORDERS)
        written = (texts.lengths[:, None] - np.arange(_ORDERS)).clip(min=1)
        brevity = np.exp(np.minimum(0, 1 - by_length.sum(axis=0) @ numbers / written[:, 0]))
        return cider, brevity * (matches.clip(min=0) / written).prod(axis=1) ** (1 / _ORDERS)

    def _encode_text(self, text: str) -> tuple[Floats, int]:
        """The column, order and weight of each use that a reference has, and the text's length."""
        tokens = r2gen_tokens(text)
        entries = [
            (self._columns[use], order, weight)
            for use, order, weight, _ in self.weigher.uses(tokens)
            if use in self._columns
        ]
        return np.array(entries, dtype=np.float64).reshape(-1, 3), len(tokens)
