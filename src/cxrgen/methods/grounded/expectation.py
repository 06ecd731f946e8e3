"""The CIDEr and BLEU-4 that a report can expect, if its reference is one of the training reports.

Both clip an n-gram's count at the reference's. With a column for the first, second and further use
of each n-gram, that clipped count is a dot product, so sparse products score all pairs at once.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cxrgen.text.cider import LENGTH_SIGMA, ORDERS, SCALE, Cider, ngrams_by_order
from cxrgen.text.tokens import r2gen_tokens

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_ORDERS = len(ORDERS)
_REMEMBERED_TEXTS = 20_000


class Texts(NamedTuple):
    """Rows of texts, over only the `columns` that they use."""

    columns: Integers
    uses: sparse.csr_array  # Ones, with a row for each text and order of n-gram.
    as_candidates: sparse.csr_array  # CIDEr's weights.
    as_references: sparse.csr_array
    lengths: Integers


class References:
    def __init__(self, reports: Sequence[str]) -> None:
        corpus = [r2gen_tokens(report) for report in reports]
        self._cider = Cider(corpus)
        counts = (Counter(ngrams) for tokens in corpus for ngrams in ngrams_by_order(tokens))
        uses = ((ngram, use) for own in counts for ngram in own for use in range(own[ngram]))
        self._columns = {use: column for column, use in enumerate(dict.fromkeys(uses))}
        self._encode = lru_cache(_REMEMBERED_TEXTS)(self._encode_text)
        texts = self.encode(reports)
        self._weighted = texts.as_references.T.tocsr()
        self._used = self._weighted.copy()
        self._used.data[:] = 1
        self._lengths, self._length_of = np.unique(texts.lengths, return_inverse=True)

    def encode(self, reports: Sequence[str]) -> Texts:
        entries, lengths = zip(*map(self._encode, reports), strict=True)
        rows = np.repeat(np.arange(len(reports)), [len(own) for own in entries])
        column, order, weight, count = np.concatenate(entries).T
        columns, places = np.unique(column.astype(np.int64), return_inverse=True)

        def matrix(values: Floats, rows: Integers, height: int) -> sparse.csr_array:
            return sparse.csr_array((values, (rows, places)), shape=(height, len(columns)))

        by_order = rows * _ORDERS + order.astype(np.int64)
        return Texts(
            columns,
            matrix(np.ones(len(rows)), by_order, len(reports) * _ORDERS),
            matrix(weight, rows, len(reports)),
            matrix(weight * count, rows, len(reports)),
            np.array(lengths),
        )

    def expected(self, texts: Texts, probabilities: Floats) -> tuple[Floats, Floats]:
        """CIDEr and BLEU-4, given each reference's chance. BLEU is that of the expected counts."""
        # References of one length share CIDEr's penalty, so they are summed first.
        by_length = sparse.csr_array(
            (probabilities, (np.arange(len(probabilities)), self._length_of))
        )
        cosines = texts.as_candidates @ (self._weighted[texts.columns] @ by_length).toarray()
        penalty = np.exp(-((texts.lengths[:, None] - self._lengths) ** 2) / (2 * LENGTH_SIGMA**2))
        cider = SCALE * (cosines * penalty).sum(axis=1) / _ORDERS

        matches = (texts.uses @ (self._used[texts.columns] @ probabilities)).reshape(-1, _ORDERS)
        written = (texts.lengths[:, None] - np.arange(_ORDERS)).clip(min=1)
        length = self._lengths[self._length_of] @ probabilities
        brevity = np.exp(np.minimum(0, 1 - length / written[:, 0]))
        return cider, brevity * (matches.clip(min=0) / written).prod(axis=1) ** (1 / _ORDERS)

    def _encode_text(self, text: str) -> tuple[Floats, int]:
        """Column, order, unit weight and count of each use that a reference has; and the length."""
        tokens = r2gen_tokens(text)
        weighed, entries = self._cider.weigh(tokens), []
        for order, ngrams in enumerate(ngrams_by_order(tokens)):
            vector, norm = weighed.vectors[order], max(weighed.norms[order], 1e-12)
            for ngram, count in Counter(ngrams).items():
                for use in range(count):
                    if (column := self._columns.get((ngram, use))) is not None:
                        entries.append((column, order, vector[ngram] / count / norm, count))
        return np.array(entries, dtype=np.float64).reshape(-1, 4), len(tokens)
