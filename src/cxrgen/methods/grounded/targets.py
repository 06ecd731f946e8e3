"""What `grounded` learns to see: observations, and each report's findings, sides and sizes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor

from cxrgen.labels.findings.finding import SIZES
from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.writing.statements import Detail, statements
from cxrgen.methods.probes.probes import labels_of
from cxrgen.training.packed import PackedStudies

_Axis = Literal["side", "size"]
VALUES: dict[_Axis, Sequence[str]] = {"side": ("left", "right", "bilateral"), "size": SIZES}


class Targets(NamedTuple):
    """What the probes learn, as ones and zeros with a row for each study.

    A hedged finding counts as present. Of a study without a report, all but its labels is NaN.
    """

    observations: Tensor
    findings: Tensor  # In the order of `statements()`.
    details: Tensor  # In the order of `all_details()`. NaN where the report does not say.
    sources: Tensor  # As PackedStudies numbers them.

    @classmethod
    def of(cls, studies: PackedStudies) -> Self:
        names, details = list(statements()), all_details()
        column_of = {detail: column for column, detail in enumerate(details)}
        findings = torch.zeros(len(studies), len(names)).numpy()
        values = torch.full((len(studies), len(details)), torch.nan).numpy()
        silent = []
        for row, report in enumerate(studies.table["findings"]):
            stated = [found for found in read_findings(report).findings if found.name in names]
            silent.append(not stated)
            for finding in stated:
                twice = findings[row, names.index(finding.name)]
                findings[row, names.index(finding.name)] = 1
                # A finding is listed twice where its sides differ, as in size.
                said: dict[_Axis, str | None] = {
                    "side": "bilateral" if twice else finding.side,
                    "size": finding.size,
                }
                for axis, value in said.items():
                    for option in VALUES[axis] if value else ():
                        if (detail := Detail(finding.name, axis, option)) in column_of:
                            values[row, column_of[detail]] = option == value
        findings[~studies.has_report], labels = torch.nan, labels_of(studies)
        # Where the reader finds nothing, as in another language, the collection's labels stand in.
        for column, name in enumerate(names):
            if (observation := lexicon().findings[name].observation) in OBSERVATIONS:
                findings[silent, column] = labels[silent, OBSERVATIONS.index(observation)]
        return cls(labels, *map(torch.tensor, (findings, values, studies.sources)))

    def of_findings(self, names: Sequence[str]) -> Tensor:
        return self.findings[:, [list(statements()).index(name) for name in names]]

    def on_left(self) -> Tensor:
        """For each finding: 1 on the left alone, 0 on the right alone, and otherwise NaN."""
        sides, details = torch.full_like(self.findings, torch.nan), all_details()
        for column, name in enumerate(statements()):
            if (left := Detail(name, "side", "left")) in details:
                pair = self.details[
                    :, [details.index(left), details.index(left._replace(value="right"))]
                ]
                sides[:, column] = pair[:, 0].where(pair.sum(dim=1) == 1, torch.nan)
        return sides


def all_details() -> list[Detail]:
    return [
        Detail(name, axis, value)
        for name in statements()
        for axis, values in VALUES.items()
        if str(axis) in lexicon().findings[name].has
        for value in values
    ]
