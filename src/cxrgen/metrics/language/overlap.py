"""BLEU, ROUGE-L and CIDEr from pycocoevalcap's statistics of each study, and distinct reports."""

from collections.abc import Mapping

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test
from pycocoevalcap.cider.cider import Cider as CocoCider
from pycocoevalcap.rouge.rouge import Rouge

from cxrgen.metrics.metric import MeanMetric, Metric, Reports, Score
from cxrgen.metrics.resampling import Floats
from cxrgen.text.cider import Cider, similarity

# pycocoevalcap's only smoothing.
_TINY, _SMALL = 1e-15, 1e-9


class Bleu(Metric[list[Floats]]):
    """Corpus BLEU: counts are summed over studies before any ratio is taken."""

    scores = tuple(
        Score(f"bleu_{order}", f"BLEU-{order}", table="language", compared=order == 4)
        for order in range(1, 5)
    )

    def statistics(self, references: Reports, reports: Reports) -> list[Floats]:
        studies = [
            cook_test(text, cook_refs([reference]), eff="closest")
            for reference, text in zip(references.tokens, reports.tokens, strict=True)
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
        rouge = Rouge()
        # pycocoevalcap gives full marks to an empty report of an empty reference.
        scores = [
            rouge.calc_score([text], [reference]) if text else 0.0
            for reference, text in zip(references.tokens, reports.tokens, strict=True)
        ]
        return {"rouge_l": np.array(scores)}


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
        _, own = CocoCider().compute_score(
            *({i: [text] for i, text in enumerate(side.tokens)} for side in (references, reports))
        )
        corpus = [text.split() for text in references.tokens]
        weigh = Cider(corpus).weigh
        weighed = {text: weigh(text.split()) for text in set(reports.tokens)}
        moved = [
            np.mean([similarity(weighed[reports.tokens[o[i]]], wanted) for o in reports.shuffles])
            for i, wanted in enumerate(map(weigh, corpus))
        ]
        return {"cider": own, "cider_shuffled": np.array(moved)}


class Distinct(Metric[int]):
    needs_reference_text = False
    scores = (Score("distinct", "distinct reports", table="language", compared=False, count=True),)

    def statistics(self, references: Reports, reports: Reports) -> int:
        return len(set(reports.tokens))

    def reduce(self, statistics: int, weights: Floats) -> Mapping[str, Floats]:
        return {"distinct": np.array([statistics], np.float64)}
