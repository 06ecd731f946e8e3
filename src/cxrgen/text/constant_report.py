"""The report of the floor `constant`. The workflow and `cxrgen score` both choose it here.

The choice depends on the texts alone, and not on their order or their ids.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from cxrgen.text.cider import LENGTH_SIGMA, ORDERS, SCALE, Cider, NGram
from cxrgen.text.tokens import r2gen_tokens

# It serves where no report of the collection is shown to do better. It was tuned on none.
NORMAL_REPORT = (
    "The heart size and mediastinal contours are normal. The lungs are clear. "
    "There is no pleural effusion or pneumothorax. No acute bony abnormality is seen."
)
# Trying all of MIMIC-CXR's reports against each other would take hours.
MAX_CANDIDATES, MAX_REFERENCES = 500, 2000
FOLDS = 5


def choose_constant(training: Sequence[str], validation: Sequence[str]) -> str:
    """The training report of the highest validation CIDEr, which also chooses a network's epoch."""
    candidates = _commonest(training)
    references = sorted(validation or training, key=_shuffled)
    totals = cider_table(candidates, references[:: _stride(references)]).sum(axis=1)
    return candidates[int(totals.argmax())]


def cross_validated_constants(references: Sequence[str], patients: Sequence[Hashable]) -> list[str]:
    """Each study's report where there is no training split. Other patients' references choose it.

    Among few references, a lucky match would decide the highest mean CIDEr. So the choice is by the
    mean less two standard errors, under which the fixed normal report wins unless another is surer.
    """
    order = sorted(range(len(references)), key=lambda row: _shuffled(references[row]))
    dealt = dict.fromkeys(patients[row] for row in order)
    fold_of = {patient: place % FOLDS for place, patient in enumerate(dealt)}
    folds = np.array([fold_of[patient] for patient in patients])
    judges = order[:: _stride(references)]
    candidates = [NORMAL_REPORT, *_commonest(references)]
    table = cider_table(candidates, [references[row] for row in judges])
    chosen = [NORMAL_REPORT] * FOLDS
    for fold in range(FOLDS):
        scores = table[:, folds[judges] != fold]
        if (count := scores.shape[1]) > 1:
            bounds = scores.mean(axis=1) - 2 * scores.std(axis=1, ddof=1) / np.sqrt(count)
            known = {NORMAL_REPORT, *compress(references, folds != fold)}
            bounds[[candidate not in known for candidate in candidates]] = -np.inf
            chosen[fold] = candidates[int(bounds.argmax())]
    return [chosen[fold] for fold in folds]


def cider_table(candidates: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
    """CIDEr's `similarity` of every pair, as [candidates, references], one n-gram at a time."""
    corpus = list(map(r2gen_tokens, references))
    cider = Cider(corpus)
    weighed = list(map(cider.weigh, corpus))
    holders: dict[NGram, list[tuple[int, float, float]]] = defaultdict(list)
    for column, reference in enumerate(weighed):
        for vector, norm in zip(reference.vectors, reference.norms, strict=True):
            for ngram, weight in vector.items():
                if weight:
                    holders[ngram].append((column, weight, norm))
    index = {ngram: np.array(rows).T for ngram, rows in holders.items()}
    lengths = np.array([reference.bigrams for reference in weighed])

    table = np.zeros((len(candidates), len(references)))
    for cosines, text in zip(table, candidates, strict=True):
        candidate = cider.weigh(r2gen_tokens(text))
        for vector, norm in zip(candidate.vectors, candidate.norms, strict=True):
            for ngram in filter(index.__contains__, vector):
                columns, weights, norms = index[ngram]
                overlaps = np.minimum(vector[ngram], weights) * weights
                cosines[columns.astype(int)] += overlaps / (norm * norms)
        cosines *= np.exp(-((candidate.bigrams - lengths) ** 2) / (2 * LENGTH_SIGMA**2))
    return table * SCALE / len(ORDERS)


def _commonest(reports: Sequence[str]) -> list[str]:
    counts = Counter(reports)
    return sorted(counts, key=lambda text: (-counts[text], _shuffled(text)))[:MAX_CANDIDATES]


def _shuffled(text: str) -> tuple[int, str]:
    """A key that sorts texts as if at random. Two editions' spacing does not change it."""
    return zlib.crc32("".join(text.split()).encode(errors="replace")), text


def _stride(references: Sequence[str]) -> int:
    return 1 + (len(references) - 1) // MAX_REFERENCES
