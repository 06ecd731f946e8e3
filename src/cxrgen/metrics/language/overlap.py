"""BLEU, ROUGE-L and CIDEr as pycocoevalcap gives them, ReXrank's BLEU, and distinct reports."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cxrgen.metrics.language.ngrams import NgramCounts, count_ngrams
from cxrgen.metrics.metric import MeanMetric, Metric, Reports, Score
from cxrgen.metrics.resampling import Floats, ratio
from cxrgen.text.cider import LENGTH_SIGMA, ORDERS, SCALE

# pycocoevalcap's only smoothing.
_TINY, _SMALL = 1e-15, 1e-9
_RECALL_WEIGHT = 1.2**2  # Of ROUGE-L.
_NO_PAIR = 0.1  # What ReXrank counts where no pair of words matches.
_REXRANK_NOTE = "ReXrank's BLEU is the mean of each report's BLEU-2, on tokens of its own."


class Bleu(Metric[list[Floats]]):
    """Corpus BLEU: counts are summed over studies before any ratio is taken."""

    scores = tuple(
        Score(f"bleu_{order}", f"BLEU-{order}", table="language", compared=order == 4)
        for order in range(1, 5)
    )

    def statistics(self, references: Reports, reports: Reports) -> list[Floats]:
        counts = count_ngrams(tuple(references.tokens), tuple(reports.tokens))
        pairs = zip(counts.reports, counts.references, strict=True)
        matched = np.column_stack([ours.minimum(theirs).sum(axis=1) for ours, theirs in pairs])
        written = np.column_stack([ours.sum(axis=1) for ours in counts.reports])
        lengths = counts.report_lengths, counts.reference_lengths
        return [np.asarray(values, np.float64) for values in (matched, written, *lengths)]

    def reduce(self, statistics: list[Floats], weights: Floats) -> Mapping[str, Floats]:
        return self.per_study([weights @ counts for counts in statistics])

    def per_study(self, statistics: list[Floats]) -> Mapping[str, Floats]:
        matched, written, length, reference_length = statistics
        brevity = np.exp(np.minimum(0, 1 - (reference_length + _SMALL) / (length + _TINY)))
        precisions = (matched + _TINY) / (written + _SMALL)
        return {
            f"bleu_{order}": brevity * precisions[:, :order].prod(axis=1) ** (1 / order)
            for order in range(1, 5)
        }


class RexrankBleu(MeanMetric):
    scores = (Score("rexrank_bleu", "ReXrank BLEU", table="language", note=_REXRANK_NOTE),)

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        return {"rexrank_bleu": np.array(list(map(rexrank_bleu, references.texts, reports.texts)))}


class RougeL(MeanMetric):
    scores = (Score("rouge_l", "ROUGE-L", table="language"),)

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        return {"rouge_l": np.array(list(map(rouge_l, references.tokens, reports.tokens)))}


class CiderD(MeanMetric):
    """Every resample keeps the document frequencies of the whole set."""

    scores = (
        Score("cider", "CIDEr", table="language"),
        Score("cider_shuffled", "CIDEr, shuffled", table="language", compared=False),
    )

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats] | None:
        # CIDEr gives no weight to what every reference holds, so it needs references that differ.
        if len(set(references.tokens)) < 2:
            return None
        counts = count_ngrams(tuple(references.tokens), tuple(reports.tokens))
        scores = _cider_scores(counts, [np.arange(len(reports.tokens)), *reports.shuffles])
        return {"cider": scores[0], "cider_shuffled": scores[1:].mean(axis=0)}


def _cider_scores(counts: NgramCounts, orders: Sequence[NDArray[np.int64]]) -> Floats:
    """`text.cider.similarity` for all studies at once, with the reports in each of the `orders`."""
    cosines = np.zeros((len(orders), studies := len(counts.report_lengths)))
    for wanted, written in zip(counts.references, counts.reports, strict=True):
        holders = np.bincount(wanted.indices, minlength=wanted.shape[1])
        idf = np.log(studies) - np.log(np.maximum(holders, 1))
        theirs, ours = (side.multiply(idf).tocsr() for side in (wanted, written))
        their_norms, our_norms = (np.sqrt(side.power(2).sum(axis=1)) for side in (theirs, ours))
        for row, order in zip(cosines, orders, strict=True):
            overlap = ours[order].minimum(theirs).multiply(theirs).sum(axis=1)
            row += ratio(overlap, our_norms[order] * their_norms, 0.0)
    bigrams, wanted_bigrams = np.maximum([counts.report_lengths, counts.reference_lengths], 1) - 1
    gaps = bigrams[np.array(orders)] - wanted_bigrams
    return np.asarray(SCALE * cosines / len(ORDERS) * np.exp(-(gaps**2) / (2 * LENGTH_SIGMA**2)))


class Distinct(Metric[int]):
    needs_reference_text = False
    scores = (Score("distinct", "distinct reports", table="language", compared=False, count=True),)

    def statistics(self, references: Reports, reports: Reports) -> int:
        return len(set(reports.tokens))

    def reduce(self, statistics: int, weights: Floats) -> Mapping[str, Floats]:
        return {"distinct": np.array([statistics], np.float64)}


def rexrank_bleu(reference: str, report: str) -> float:
    wanted, written = (
        list(filter(None, text.lower().replace(".", " .").split(" ")))
        for text in (reference, report)
    )
    if not (words := (Counter(wanted) & Counter(written)).total()):
        return 0.0
    pairs = (Counter(pairwise(wanted)) & Counter(pairwise(written))).total() or _NO_PAIR
    brevity = math.exp(min(0, 1 - len(wanted) / len(written)))
    return brevity * math.sqrt(words / len(written) * pairs / max(1, len(written) - 1))


def rouge_l(reference: str, report: str) -> float:
    """An empty report scores 0. pycocoevalcap gives it 1 against an empty reference."""
    wanted, written = reference.split(" "), report.split(" ")
    if not report or not (common := _common_length(wanted, written)):
        return 0.0
    precision, recall = common / len(written), common / len(wanted)
    return (1 + _RECALL_WEIGHT) * precision * recall / (recall + _RECALL_WEIGHT * precision)


def _common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest common subsequence, by Hyyro's bit-parallel method (2004)."""
    places: dict[str, int] = {}
    for place, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << place
    row = whole = (1 << len(first)) - 1
    for word in second:
        matched = row & places.get(word, 0)
        row = ((row + matched) | (row - matched)) & whole
    return len(first) - row.bit_count()
