"""How often each text holds each n-gram, as sparse matrices, which BLEU and CIDEr share."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cxrgen.text.cider import ORDERS


class NgramCounts(NamedTuple):
    """For each order, a matrix of [studies, n-grams]. Both sides have the same columns."""

    references: list[Any]
    reports: list[Any]
    reference_lengths: NDArray[np.int64]
    report_lengths: NDArray[np.int64]


@lru_cache(maxsize=1)
def count_ngrams(references: tuple[str, ...], reports: tuple[str, ...]) -> NgramCounts:
    """Each line has a text's tokens, joined by spaces."""
    rows, lines = pd.factorize(np.array([*references, *reports], object))
    numbers: dict[str, int] = {}
    texts = [[numbers.setdefault(word, len(numbers)) for word in line.split()] for line in lines]
    lengths = np.array(list(map(len, texts)), np.int64)
    words = np.fromiter((word for text in texts for word in text), np.int64)
    matrices = list(_matrices(words, lengths))
    theirs, ours = rows[: len(references)], rows[len(references) :]
    sides = ([matrix[side] for matrix in matrices] for side in (theirs, ours))
    return NgramCounts(next(sides), next(sides), lengths[theirs], lengths[ours])


def _matrices(words: NDArray[np.int64], lengths: NDArray[np.int64]) -> Iterator[Any]:
    """An n-gram is numbered by the number of its first n - 1 words, and that of its last word."""
    from scipy.sparse import csr_array  # Slow to import, and planning does without.

    text_of = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    ends, vocabulary = np.cumsum(lengths), words.max(initial=0) + 1
    starts, ngrams = np.arange(len(words)), np.zeros_like(words)
    for order in ORDERS:
        fits = starts + order <= ends[text_of[starts]]
        starts = starts[fits]
        ngrams, distinct = pd.factorize(ngrams[fits] * vocabulary + words[starts + order - 1])
        places = text_of[starts], ngrams.astype(np.int32)
        yield csr_array(
            (np.ones(len(starts), np.int32), places), shape=(len(lengths), len(distinct))
        )
