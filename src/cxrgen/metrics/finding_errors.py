"""What a report made of each finding: the outcomes behind the pooled F1, errors and the reward."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from cxrgen.labels.findings.finding import Finding, Reading

RIGHT, MISSED, INVENTED = "right", "missed", "invented"
WRONG_SIDE, WRONG_SIZE, CONTRADICTED = "wrong_side", "wrong_size", "contradicted"
OUTCOMES = (RIGHT, MISSED, INVENTED, WRONG_SIDE, WRONG_SIZE, CONTRADICTED)
ERRORS = OUTCOMES[1:]
# The share of a hit that an outcome earns. The others earn nothing.
CREDIT = {RIGHT: 1.0, WRONG_SIDE: 0.5, WRONG_SIZE: 0.5}

Outcomes = Mapping[str, str]  # By the finding's name.


def outcomes(reference: Reading, report: Reading) -> Outcomes:
    """A finding counts once, whatever its sides. An unreadable reference judges nothing."""
    if not reference.readable:
        return {}
    found = dict.fromkeys((finding.name for finding in reference.findings), MISSED)
    for name in dict.fromkeys(finding.name for finding in report.findings):
        found[name] = _outcome(name, reference, report) if name in found else INVENTED
    return found


def _outcome(name: str, reference: Reading, report: Reading) -> str:
    if name in contradicted(reference, report):
        return CONTRADICTED
    true, stated = ([f for f in side.findings if f.name == name] for side in (reference, report))
    true_sides, stated_sides = sides_of(true), sides_of(stated)
    if true_sides and stated_sides and true_sides != stated_sides:
        return WRONG_SIDE
    sizes = [(a.size, b.size) for a in true for b in stated if not opposed(a, b)]
    return RIGHT if any(a == b or not (a and b) for a, b in sizes) else WRONG_SIZE


def sides_of(findings: Iterable[Finding]) -> set[str]:
    named = {finding.side for finding in findings}
    return {side for side in ("left", "right") if named & {side, "bilateral"}}


def contradicted(reference: Reading, report: Reading) -> frozenset[str]:
    """What the report both states and denies, unless the reference does so in the same way."""
    return frozenset(name for name, _ in report.contradicted - reference.contradicted)


def opposed(a: Finding, b: Finding) -> bool:
    return {a.side, b.side} == {"left", "right"}


def count_errors(runs: Sequence[Iterable[Outcomes]]) -> list[dict[str, str | float]]:
    """A row for each finding, with its counts in a mean run. The commonest errors come first."""
    counts = Counter(pair for run in runs for study in run for pair in study.items())
    names = sorted({name for name, _ in counts})
    names.sort(key=lambda name: -sum(counts[name, error] for error in ERRORS))
    return [
        {"finding": name, **{outcome: counts[name, outcome] / len(runs) for outcome in OUTCOMES}}
        for name in names
    ]
