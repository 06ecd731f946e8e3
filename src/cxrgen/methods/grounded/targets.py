"""What the probes learn from a study: its observations, its findings, and their sides and sizes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor

from cxrgen.labels.findings.finding import SIZES
from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.findings.reader import read_findings
from cxrgen.methods.grounded.writing.statements import Detail, statements
from cxrgen.methods.probes.probes import labels_of
from cxrgen.training.packed import PackedStudies

_Axis = Literal["side", "size"]
VALUES: dict[_Axis, Sequence[str]] = {"side": ("left", "right", "bilateral"), "size": SIZES}


def all_details() -> list[Detail]:
    return [
        Detail(name, axis, value)
        for name in statements()
        for axis, values in VALUES.items()
        if str(axis) in lexicon().findings[name].has
        for value in values
    ]


class Targets(NamedTuple):
    """Ones and zeros, with a row for each study. A hedged finding counts as present."""

    observations: Tensor
    findings: Tensor  # In the order of `statements()`.
    details: Tensor  # In that of `all_details()`. NaN where the report does not say.

    @classmethod
    def of(cls, studies: PackedStudies) -> Self:
        names, details = list(statements()), all_details()
        column_of = {detail: column for column, detail in enumerate(details)}
        findings = torch.zeros(len(studies), len(names)).numpy()
        values = torch.full((len(studies), len(details)), torch.nan).numpy()
        silent = []
        for row, report in enumerate(studies.table["findings"]):
            own = [each for each in read_findings(report).findings if each.name in statements()]
            silent.append(not own)
            for finding in own:
                twice = findings[row, names.index(finding.name)]
                findings[row, names.index(finding.name)] = 1
                # A finding is listed twice where its sides differ, as in size.
                said: dict[_Axis, str | None] = {
                    "side": "bilateral" if twice else finding.side,
                    "size": finding.size,
                }
                for axis, value in said.items():
                    for each in VALUES[axis] if value else ():
                        if (column := column_of.get(Detail(finding.name, axis, each))) is not None:
                            values[row, column] = each == value
        # Where the reader finds nothing, as in another language, the collection's labels stand in.
        for column, name in enumerate(names):
            if (observation := lexicon().findings[name].observation) is not None:
                findings[silent, column] = studies.table[observation].to_numpy()[silent]
        return cls(labels_of(studies), torch.from_numpy(findings), torch.from_numpy(values))

    def of_findings(self, names: Sequence[str]) -> Tensor:
        return self.findings[:, [list(statements()).index(name) for name in names]]
