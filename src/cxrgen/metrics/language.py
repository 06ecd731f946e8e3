"""BLEU, ROUGE-L and CIDEr from pycocoevalcap's statistics of each study, for every resample.

Texts are tokenised, with their tokens joined by spaces.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test
from pycocoevalcap.cider.cider import Cider as CocoCider
from pycocoevalcap.rouge.rouge import Rouge

from cxrgen.metrics.resampling import Floats, weighted_mean
from cxrgen.text.cider import Cider, similarity

# pycocoevalcap's only smoothing.
_TINY, _SMALL = 1e-15, 1e-9


def bleu(references: Sequence[str], generated: Sequence[str], weights: Floats) -> dict[str, Floats]:
    """Corpus BLEU-1 to BLEU-4: counts are summed over studies before any ratio is taken."""
    studies = [
        cook_test(text, cook_refs([reference]), eff="closest")
        for reference, text in zip(references, generated, strict=True)
    ]
    matched, written, length, reference_length = (
        weights @ np.array([study[count] for study in studies])
        for count in ("correct", "guess", "testlen", "reflen")
    )
    brevity = np.exp(np.minimum(0, 1 - (reference_length + _SMALL) / (length + _TINY)))
    precisions = (matched + _TINY) / (written + _SMALL)
    return {
        f"bleu_{order}": brevity * precisions[:, :order].prod(axis=1) ** (1 / order)
        for order in range(1, 5)
    }


def rouge_l(references: Sequence[str], generated: Sequence[str], weights: Floats) -> Floats:
    rouge = Rouge()
    # pycocoevalcap gives full marks to an empty report of an empty reference.
    scores = [
        rouge.calc_score([text], [reference]) if text else 0.0
        for reference, text in zip(references, generated, strict=True)
    ]
    return weighted_mean(weights, np.array(scores))


def cider(references: Sequence[str], generated: Sequence[str], weights: Floats) -> Floats:
    """Every resample keeps the document frequencies of the whole set."""
    _, scores = CocoCider().compute_score(
        {study: [text] for study, text in enumerate(references)},
        {study: [text] for study, text in enumerate(generated)},
    )
    return weighted_mean(weights, scores)


def shuffled_cider(
    references: Sequence[str],
    generated: Sequence[str],
    weights: Floats,
    orders: Sequence[NDArray[np.int64]],
) -> Floats:
    """Mean CIDEr when study i is given the report of study `order[i]`."""
    corpus = [text.split() for text in references]
    weigh = Cider(corpus).weigh
    reports = {text: weigh(text.split()) for text in set(generated)}
    scores = [
        np.mean([similarity(reports[generated[order[study]]], reference) for order in orders])
        for study, reference in enumerate(map(weigh, corpus))
    ]
    return weighted_mean(weights, np.array(scores))
