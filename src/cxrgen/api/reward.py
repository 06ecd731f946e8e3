"""Rewards for reinforcement learning, with the signature that TRL's trainers call."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from cxrgen.errors import CxrgenError
from cxrgen.exports.cells import flattened
from cxrgen.labels.findings.finding import Reading
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import OBSERVATIONS, binarize
from cxrgen.metrics.finding_errors import CREDIT, RIGHT, outcomes, sides_of
from cxrgen.metrics.metric import Reports
from cxrgen.metrics.registry import METRICS
from cxrgen.text.cider import Cider
from cxrgen.text.markup import clean_report
from cxrgen.text.tokens import r2gen_tokens

FINDINGS = "findings"
# A false finding costs this share of what a true one earns, so a finding is worth stating from a
# probability of a fifth. Text that is no report costs as much as one false finding.
FALSE_COST = 0.25
HEDGED_SHARE = 0.5
# As much as a guess at the side earns. With more, training would learn to leave sides out.
SIDE_UNSAID = 0.75
# The scores that one report has a value of, and that need neither Java nor a model.
_SCORES = (
    *("finding_f1", "f1_example", "precision_example", "recall_example"),
    *("bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "cider", "rexrank_bleu"),
    *("contradictions", "repeats", "invented_comparisons"),
)

# From the references and the reports, a value for each.
_Values = Callable[[Sequence[str], Sequence[str]], Iterable[float]]


def reward(name: str = FINDINGS, *, corpus: Iterable[str] | None = None) -> "ReportReward":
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
    return ReportReward(name, _findings if name == FINDINGS else partial(_score, name))


class ReportReward:
    """It is a class so that it can be pickled. TRL logs it under its `__name__`."""

    def __init__(self, name: str, values: _Values) -> None:
        self.__name__, self._values = name, values

    def __call__(
        self, *, completions: Sequence[Any], reference: Sequence[Any] | str | None = None, **_: Any
    ) -> list[float | None]:
        """Each completion is a text, or a chat's messages. One reference may serve for all."""
        if reference is None:
            raise CxrgenError(
                "The reward needs `reference`. Give the data set a column of that name."
            )
        if isinstance(completions, str):
            raise CxrgenError("`completions` is one text. Give a list of them.")
        given = [reference] * len(completions) if isinstance(reference, str) else reference
        if len(given) != len(completions):
            raise CxrgenError(
                f"There are {len(completions)} completions, and {len(given)} references."
            )
        references, reports = (list(map(_text, side)) for side in (given, completions))
        values = self._values(references, reports) if reports else []
        return [
            float(value) if math.isfinite(value) and _is_readable(text) else None
            for text, value in zip(references, values, strict=True)
        ]


def _is_readable(reference: str) -> bool:
    return builtin_labeler().is_readable(reference) or read_findings(reference).readable


def _text(given: Any) -> str:
    """The report in a text, or in a chat's last answer. A missing value is an empty text."""
    if isinstance(given, dict | list | tuple):
        (given,) = flattened({"report": [given] if isinstance(given, dict) else [*given]}).values()
    return clean_report(given) if isinstance(given, str) else ""


def _findings(references: Sequence[str], reports: Sequence[str]) -> Iterable[float]:
    for wanted, written in zip(references, reports, strict=True):
        reference, report = read_findings(wanted), read_findings(written)
        if not reference.readable:
            yield math.nan
        elif not report.readable:
            yield -FALSE_COST
        else:
            found = outcomes(reference, report)
            stated = dict.fromkeys(finding.name for finding in report.findings)
            yield sum(_earned(name, found[name], reference, report) for name in stated)


def _earned(name: str, outcome: str, reference: Reading, report: Reading) -> float:
    true, stated = ([f for f in side.findings if f.name == name] for side in (reference, report))
    earned = CREDIT.get(outcome, -FALSE_COST)
    if outcome == RIGHT and sides_of(true) and not sides_of(stated):
        earned = SIDE_UNSAID
    return earned * (HEDGED_SHARE if all(finding.hedged for finding in stated) else 1)


def _weights(corpus: Iterable[str]) -> Cider:
    tokens = [r2gen_tokens(_text(text)) for text in corpus]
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
