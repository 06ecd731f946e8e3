"""Precision and average false positives of abnormality terms (Li et al. 2018, Table 3)."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from cxrgen.labels.engine.rule_files import DEFAULT_LEXICON, LexiconFile, read_rule_file
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.metrics.metric import Labels, Score
from cxrgen.metrics.resampling import Floats, derangements

TERMS = 10
# Two headings that share this much of their reports name one finding, as an effusion's two do.
SAME_FINDING = 0.8
# What a claim calls them. They depend on a training split, so they are no Metric.
ABNORMALITY_SCORES = {
    score.name: score
    for score in (
        Score("abnormality_precision", "abnormality precision"),
        Score("abnormality_afp", "AFP", better="lower"),
    )
}


class AbnormalityTerms:
    """The findings that the training reports state most often, by the built-in MeSH tagger."""

    def __init__(self, training_reports: Sequence[str]) -> None:
        self._tag = cache(MeshTagger().tag)
        findings = read_rule_file(DEFAULT_LEXICON, LexiconFile).findings
        rows: defaultdict[str, set[int]] = defaultdict(set)
        for row, text in enumerate(training_reports):
            for term in self._tag(text):
                rows[term].add(row)
        self.terms: list[str] = []
        for term in sorted(rows.keys() & findings, key=lambda term: (-len(rows[term]), term)):
            overlaps = (len(rows[term] & rows[t]) / len(rows[term] | rows[t]) for t in self.terms)
            if len(self.terms) < TERMS and max(overlaps, default=0) < SAME_FINDING:
                self.terms.append(term)

    def stated(self, texts: Sequence[str]) -> Labels:
        """[reports, terms]."""
        return np.array([[term in self._tag(text) for term in self.terms] for text in texts], bool)


def abnormality_scores(true: Labels, generated: Labels, weights: Floats) -> dict[str, Floats]:
    """Means over the terms. A term that is never written has a precision of 0."""
    if not true.size:
        return dict.fromkeys(("precision", "afp", "precision_shuffled"), np.array([np.nan]))

    def precision(written: Labels) -> Floats:
        hits, all_written = weights @ (true & written), weights @ written
        return np.asarray((hits / np.maximum(all_written, 1)).mean(axis=1))

    shuffled = [precision(generated[order]) for order in derangements(len(true), seed=0)]
    return {
        "precision": precision(generated),
        "afp": (weights @ (generated & ~true)).mean(axis=1) / weights.sum(axis=1),
        "precision_shuffled": np.mean(shuffled, axis=0) if shuffled else np.array([np.nan]),
    }
