"""BLEU, ROUGE-L and CIDEr as pycocoevalcap gives them, and distinct reports."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test

from cxrgen.metrics.metric import MeanMetric, Metric, Reports, Score
from cxrgen.metrics.resampling import Floats
from cxrgen.text.cider import Cider, WeightedText, similarity

# pycocoevalcap's only smoothing.
_TINY, _SMALL = 1e-15, 1e-9
_RECALL_WEIGHT = 1.2**2  # Of ROUGE-L.


class Bleu(Metric[list[Floats]]):
    """Corpus BLEU: counts are summed over studies before any ratio is taken."""

    scores = tuple(
        Score(f"bleu_{order}", f"BLEU-{order}", table="language", compared=order == 4)
        for order in range(1, 5)
    )

    def statistics(self, references: Reports, reports: Reports) -> list[Floats]:
        studies = [
            cook_test(text, reference, eff="closest")
            for reference, text in zip(_counted(*references.tokens), reports.tokens, strict=True)
        ]
        counts = ("correct", "guess", "testlen", "reflen")
        return [np.array([study[count] for study in studies], np.float64) for count in counts]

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


class RougeL(MeanMetric):
    scores = (Score("rouge_l", "ROUGE-L", table="language"),)

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        pairs = zip(references.tokens, reports.tokens, strict=True)
        return {"rouge_l": np.array([rouge_l(reference, text) for reference, text in pairs])}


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
        cider, wanted = _weighed(*references.tokens)
        weighed = {text: cider.weigh(text.split()) for text in set(reports.tokens)}

        @cache
        def score(study: int, text: str) -> float:
            return similarity(weighed[text], wanted[study])

        orders = [np.arange(len(wanted)), *reports.shuffles]
        scores = np.array(
            [[score(i, reports.tokens[order[i]]) for order in orders] for i in range(len(wanted))]
        )
        return {"cider": scores[:, 0], "cider_shuffled": scores[:, 1:].mean(axis=1)}


class Distinct(Metric[int]):
    needs_reference_text = False
    scores = (Score("distinct", "distinct reports", table="language", compared=False, count=True),)

    def statistics(self, references: Reports, reports: Reports) -> int:
        return len(set(reports.tokens))

    def reduce(self, statistics: int, weights: Floats) -> Mapping[str, Floats]:
        return {"distinct": np.array([statistics], np.float64)}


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


# Every system is scored against the same references, so these two keep their last result.
@lru_cache(maxsize=1)
def _counted(*references: str) -> list[object]:
    return [cook_refs([reference]) for reference in references]


@lru_cache(maxsize=1)
def _weighed(*references: str) -> tuple[Cider, list[WeightedText]]:
    corpus = [text.split() for text in references]
    cider = Cider(corpus)
    return cider, list(map(cider.weigh, corpus))
