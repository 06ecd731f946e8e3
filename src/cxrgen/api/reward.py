"""Rewards for reinforcement learning, with the signature that TRL's trainers call."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import OBSERVATIONS, binarize
from cxrgen.metrics.metric import Reports
from cxrgen.metrics.registry import METRICS
from cxrgen.metrics.reward import ReportReward, finding_rewards, report_of
from cxrgen.text.cider import Cider
from cxrgen.text.tokens import r2gen_tokens

FINDINGS = "findings"
# The scores that one report has a value of, and that need neither Java nor a model.
_SCORES = (
    *("finding_f1", "f1_example", "precision_example", "recall_example"),
    *("bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "cider", "rexrank_bleu"),
    *("contradictions", "repeats", "invented_comparisons"),
)


def reward(name: str = FINDINGS, *, corpus: Iterable[str] | None = None) -> ReportReward:
    """A function of `completions` and `reference` that gives a number or None for each report.

    `name` is `findings`, or a score. `corpus` has the training reports, from which `cider` learns
    how rare a phrase is. Without it, the references of each call stand in.
    """
    if name not in (FINDINGS, *_SCORES):
        raise CxrgenError(f"No reward is called {name!r}. Choose {FINDINGS}, {', '.join(_SCORES)}.")
    if corpus is not None and name != "cider":
        raise CxrgenError(f"Only the reward cider reads a corpus, and {name} does not.")
    if name == "cider":
        return ReportReward(name, partial(_cider, None if corpus is None else _weights(corpus)))
    return ReportReward(name, finding_rewards if name == FINDINGS else partial(_score, name))


def _weights(corpus: Iterable[str]) -> Cider:
    tokens = [r2gen_tokens(report_of(text)) for text in corpus]
    if len(set(map(tuple, tokens))) < 2:
        raise CxrgenError(
            "CIDEr needs references that differ. Give it the training reports: "
            'cxrgen.reward("cider", corpus=reports).'
        )
    return Cider(tokens)


def _cider(cider: Cider | None, references: Sequence[str], reports: Sequence[str]) -> list[float]:
    weights = cider or _weights(references)
    return list(map(weights.score, map(r2gen_tokens, reports), map(r2gen_tokens, references)))


def _score(name: str, references: Sequence[str], reports: Sequence[str]) -> Iterable[float]:
    """Each report's own value of a score. Where lower is better, it is negated."""
    labeler, labelled = builtin_labeler(), np.ones(len(OBSERVATIONS), bool)
    kind, score = next((m, s) for m in METRICS.values() for s in m.scores if s.name == name)
    metric = kind(kind.Settings(), labeler)
    sides = (
        Reports(
            texts,
            [" ".join(r2gen_tokens(text)) for text in texts],
            binarize(labeler.label_all(texts)),
            labelled,
            shuffles=[],
        )
        for texts in (references, reports)
    )
    return score.sign * metric.per_study(metric.statistics(*sides))[name] + 0.0
