"""How well a report's findings agree with its reference's. docs/metrics.md has the reasoning."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import starmap
from math import nan
from typing import Any, NamedTuple

import numpy as np

from cxrgen.labels.findings.finding import SIZES, Finding, Reading
from cxrgen.labels.findings.lexicon import Side, lexicon
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.finding_errors import CREDIT, Outcomes, contradicted, opposed, outcomes
from cxrgen.metrics.metric import Metric, Reports, Score
from cxrgen.metrics.resampling import Floats, ratio, weighted_mean

# These were set by judgement. None is fitted to ratings.
GRAVITY = {"critical": 4.0, "major": 2.0, "moderate": 1.25, "minor": 0.6, "incidental": 0.3}
_SIZE_WEIGHT = {"small": 0.75, "large": 1.25}
_HEDGED_WEIGHT = 0.6
_EACH_SIDE_WEIGHT = 0.75
# Both reports get a matched finding of this weight, for the rest of the chest, on which they agree.
# Without it a missed osteophyte, a missed pneumothorax and five missed findings would all score 0.
REST_OF_CHEST = 0.5

# The share of its credit that a finding keeps. Below a half, to leave a finding out could score
# better than to put it on the wrong side.
_WRONG_SIDE, _WRONG_ZONE, _WRONG_CERTAINTY, _WRONG_CHANGE = 0.5, 0.75, 0.75, 0.75
_BY_SIZE_GAP = (1.0, 0.8, 0.6)
_SIDE_UNSAID, _DETAIL_UNSAID = 0.85, 0.95

_POOLED_NOTE = (
    "Pooled finding F1 is the F1 of all studies' findings together, so a report without findings "
    "earns nothing. A wrong side or size earns half, and a finding that is also denied nothing."
)
_NOTE = (
    "Finding F1 compares the findings of each report and its reference, with their side, zone, "
    "size and certainty, weighted by gravity. Definite precision is the share of unhedged findings "
    "that the reference has, and definite recall the share of the references' findings stated so. "
    "They use the built-in rules, and leave out references that these cannot read."
)


class _Statistics(NamedTuple):
    f1: Floats
    shuffled: Floats
    # Numbers of findings: unhedged and right, unhedged, and in the reference.
    counts: Floats
    # Twice the credit for the findings that both have, and the number of findings in the two.
    pooled: Floats
    pooled_shuffled: Floats
    outcomes: Sequence[Outcomes]


class Findings(Metric[_Statistics]):
    resources = ("labeler", "findings", "contradictions.yaml")
    scores = (
        Score("finding_f1_pooled", "pooled finding F1", note=_POOLED_NOTE),
        Score("finding_f1_pooled_shuffled", "pooled finding F1, shuffled", compared=False),
        Score("finding_f1", "finding F1", note=_NOTE),
        Score("finding_f1_shuffled", "finding F1, shuffled", compared=False),
        Score("definite_precision", "definite precision"),
        Score("definite_recall", "definite recall", compared=False),
    )

    def __init__(self, settings: Any, labeler: Labeler) -> None:
        super().__init__(settings, labeler)
        # Systems share their references, and most reports share their findings.
        weigh = cache(_weigh)
        self._read = cache(lambda text: weigh(read_findings(text)))

    def statistics(self, references: Reports, reports: Reports) -> _Statistics:
        theirs, ours = (list(map(self._read, side.texts)) for side in (references, reports))
        # Most pairs come many times, and are compared once.
        readings = list(dict.fromkeys([*theirs, *ours]))
        number = {side: place for place, side in enumerate(readings)}
        true, written = (np.array([number[side] for side in sides]) for sides in (theirs, ours))
        orders = np.array([np.arange(len(ours)), *reports.shuffles])
        codes, places = np.unique(true * len(readings) + written[orders], return_inverse=True)
        met = (divmod(code, len(readings)) for code in codes.tolist())
        compared = np.fromiter((_compare(readings[a], readings[b]) for a, b in met), (float, 3))
        matched, *moved = compared[places.reshape(orders.shape)]
        shuffled = np.mean(moved, axis=0) if moved else np.full_like(matched, nan)
        pairs = [(a.reading, b.reading) for a, b in zip(theirs, ours, strict=True)]
        counts, found = (
            np.array([*starmap(_counts, pairs)], np.float64),
            [*starmap(outcomes, pairs)],
        )
        return _Statistics(
            matched[:, 0], shuffled[:, 0], counts, matched[:, 1:], shuffled[:, 1:], found
        )

    def reduce(self, statistics: _Statistics, weights: Floats) -> Mapping[str, Floats]:
        return {
            "finding_f1_pooled": ratio(*(weights @ statistics.pooled).T),
            "finding_f1_pooled_shuffled": ratio(*(weights @ statistics.pooled_shuffled).T),
            "finding_f1": weighted_mean(weights, statistics.f1),
            "finding_f1_shuffled": weighted_mean(weights, statistics.shuffled),
            **_definite(weights @ statistics.counts),
        }

    def per_study(self, statistics: _Statistics) -> Mapping[str, Floats]:
        return {"finding_f1": statistics.f1, **_definite(statistics.counts)}

    def study_contributions(self, statistics: _Statistics) -> Mapping[str, Floats]:
        pooled, shuffled = (
            np.where(counts[:, 1:] > 0, counts, nan)
            for counts in (statistics.pooled, statistics.pooled_shuffled)
        )
        return {
            "finding_f1_pooled": pooled,
            "finding_f1_pooled_shuffled": shuffled,
            "finding_f1_shuffled": statistics.shuffled,
        }

    def finding_outcomes(self, statistics: _Statistics) -> Sequence[Outcomes]:
        return statistics.outcomes

    def report_readings(self, side: Reports) -> Sequence[Hashable]:
        readings = (self._read(text).reading for text in side.texts)
        return [(read.findings, read.readable, read.contradicted) for read in readings]


def _definite(counts: Floats) -> dict[str, Floats]:
    right, definite, true = counts.T
    return {"definite_precision": ratio(right, definite), "definite_recall": ratio(right, true)}


def finding_f1(reference: str, report: str) -> float:
    """From 0 to 1. An unreadable report scores 0, and an unreadable reference gives NaN."""
    return _f1(_weigh(read_findings(reference)), _weigh(read_findings(report)))


def pooled_f1(references: Sequence[str], reports: Sequence[str]) -> float:
    """`finding_f1_pooled` alone. It is NaN if neither side has a finding."""
    sides = ([_weigh(read_findings(text)) for text in texts] for texts in (references, reports))
    _, credit, findings = np.nansum(list(map(_compare, *sides)), axis=0)
    return float(credit / findings) if findings else nan


def wrong_sides(reference: Reading, report: Reading) -> list[Finding]:
    """The report's findings that the reference has too, but only on the other side."""
    names = {finding.name for finding in reference.findings}
    shared = (finding for finding in report.findings if finding.name in names)
    return [finding for finding in shared if not _is_in(finding, reference)]


def _is_in(finding: Finding, reading: Reading) -> bool:
    namesakes = (other for other in reading.findings if other.name == finding.name)
    return any(not opposed(other, finding) for other in namesakes)


def _counts(reference: Reading, report: Reading) -> list[int]:
    """One study's row of `_Statistics.counts`. A finding counts once, whatever its sides."""
    definite = [finding for finding in report.findings if reference.readable and not finding.hedged]
    void = contradicted(reference, report)
    right = [f for f in definite if _is_in(f, reference) and f.name not in void]
    groups = right, definite, reference.findings
    return [len({finding.name for finding in group}) for group in groups]


@dataclass(frozen=True, slots=True, eq=False)
class _Weighted:
    reading: Reading
    # A bilateral finding is here once for each side.
    weights: Mapping[Finding, float]
    total: float  # Of the weights.
    names: frozenset[str]
    kin: frozenset[str]  # The names of its findings, and of those that are related to one.


def _weigh(reading: Reading) -> _Weighted:
    both: Sequence[Side] = ("left", "right")
    findings = [
        replace(finding, side=side)
        for finding in reading.findings
        for side in (both if finding.side == "bilateral" else [finding.side])
    ]
    names = [finding.name for finding in findings]
    alone = {
        finding: GRAVITY[lexicon().findings[finding.name].gravity]
        * _SIZE_WEIGHT.get(finding.size or "", 1)
        * (_HEDGED_WEIGHT if finding.hedged else 1)
        * (_EACH_SIDE_WEIGHT if names.count(finding.name) > 1 else 1)
        for finding in findings
    }
    # "Opacity, likely pneumonia" is one shadow, so a finding adds only what graver ones leave out.
    weights: dict[Finding, float] = {}
    for finding in sorted(alone, key=alone.__getitem__, reverse=True):
        said = (_kinship(finding, graver) for graver in weights if not opposed(finding, graver))
        weights[finding] = alone[finding] * (1 - max(said, default=0))
    return _Weighted(reading, weights, sum(weights.values()), *_with_kin(frozenset(names)))


@lru_cache(maxsize=20_000)  # Many reports then share the two sets, which are much of their memory.
def _with_kin(names: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
    return names, names.union(other for name, other in _relations() if name in names)


def _compare(reference: _Weighted, report: _Weighted) -> tuple[float, float, int]:
    """One study's finding F1, and its row of `_Statistics.pooled`."""
    if not reference.reading.readable:
        return nan, 0, 0
    credit = 0.0
    if not reference.names.isdisjoint(report.names):
        found = outcomes(reference.reading, report.reading).values()
        credit = sum(CREDIT.get(outcome, 0) for outcome in found)
    return _f1(reference, report), 2 * credit, len(reference.names) + len(report.names)


def _f1(reference: _Weighted, report: _Weighted) -> float:
    if not reference.reading.readable:
        return nan
    if not report.reading.readable:
        return 0.0
    earned = possible = 2 * REST_OF_CHEST
    if reference.kin.isdisjoint(report.names):
        return earned / (possible + (reference.total + report.total))
    void = contradicted(reference.reading, report.reading)
    for source, other in ((reference, report), (report, reference)):
        for finding, weight in source.weights.items():
            earned += weight * _best_credit(finding, source, other, void)
            possible += weight
    return earned / possible


def _best_credit(
    finding: Finding, source: _Weighted, other: _Weighted, void: frozenset[str]
) -> float:
    """`void` are the findings that the report contradicts, which match nothing."""
    if finding.name in other.reading.denied or finding.name in void:
        return 0.0
    credits = (
        kinship * _agreement(finding, match)
        for match in other.weights
        if match.name not in void
        and (kinship := _kinship(finding, match))
        # A match on the opposite side earns nothing if `source` states that side as well.
        and not (opposed(finding, match) and _is_in(match, source.reading))
    )
    return max(credits, default=0.0)


def _kinship(a: Finding, b: Finding) -> float:
    return 1.0 if a.name == b.name else _relations().get((a.name, b.name), 0.0)


@cache
def _relations() -> dict[tuple[str, str], float]:
    return {
        pair: relation.credit
        for relation in lexicon().related
        for name in relation.to
        for pair in ((relation.finding, name), (name, relation.finding))
    }


def _agreement(a: Finding, b: Finding) -> float:
    credit = 1.0 if a.hedged == b.hedged else _WRONG_CERTAINTY
    if a.side != b.side:
        credit *= _WRONG_SIDE if a.side and b.side else _SIDE_UNSAID
    if a.zones != b.zones:
        credit *= _WRONG_ZONE if a.zones and b.zones and not a.zones & b.zones else _DETAIL_UNSAID
    if a.size and b.size:
        credit *= _BY_SIZE_GAP[abs(SIZES.index(a.size) - SIZES.index(b.size))]
    elif a.size or b.size:
        credit *= _DETAIL_UNSAID
    # A generator may have seen no earlier film, so only a contrary comparison costs.
    if a.change and b.change and a.change != b.change:
        credit *= _WRONG_CHANGE
    return credit
