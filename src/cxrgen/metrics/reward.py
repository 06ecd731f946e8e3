"""A reward in the form that TRL's trainers call, and what the findings of a report earn."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from cxrgen.errors import CxrgenError
from cxrgen.exports.cells import flattened
from cxrgen.labels.findings.finding import Reading
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.metrics.finding_errors import CREDIT, RIGHT, outcomes, sides_of
from cxrgen.text.markup import clean_report

# A false finding costs this share of what a true one earns, so a finding is worth stating from a
# probability of a fifth. Text that is no report costs as much as one false finding.
FALSE_COST = 0.25
HEDGED_SHARE = 0.5
# As much as a guess at the side earns. With more, training would learn to leave sides out.
SIDE_UNSAID = 0.75

# From the references and the reports, a value for each.
Values = Callable[[Sequence[str], Sequence[str]], Iterable[float]]


class ReportReward:
    """It is a class so that it can be pickled. TRL logs it under its `__name__`."""

    def __init__(self, name: str, values: Values) -> None:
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
        references, reports = (list(map(report_of, side)) for side in (given, completions))
        values = self._values(references, reports) if reports else []
        return [
            float(value) if math.isfinite(value) and _is_readable(text) else None
            for text, value in zip(references, values, strict=True)
        ]


def _is_readable(reference: str) -> bool:
    return builtin_labeler().is_readable(reference) or read_findings(reference).readable


def report_of(given: Any) -> str:
    """The report in a text, or in a chat's last answer. A missing value is an empty text."""
    if isinstance(given, dict | list | tuple):
        (given,) = flattened({"report": [given] if isinstance(given, dict) else [*given]}).values()
    return clean_report(given) if isinstance(given, str) else ""


def finding_rewards(references: Sequence[str], reports: Sequence[str]) -> Iterable[float]:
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
