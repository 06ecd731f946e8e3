"""What a sentence says, apart from its words, and which sentence may come next in a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

from cxrgen.labels.observations import OBSERVATIONS

FINDINGS = OBSERVATIONS[1:]
STOP = 0  # The type that ends a report. It says nothing.


class SentenceType(BaseModel):
    """It either states findings, or calls some topics normal and so rules findings out."""

    model_config = ConfigDict(frozen=True)

    states: tuple[str, ...] = ()
    hedged: bool = False
    topics: tuple[str, ...] = ()
    denies: tuple[str, ...] = ()


class TypedSentence(NamedTuple):
    type: int
    words: list[int]


TypedReport = list[TypedSentence]


class FindingPlan(NamedTuple):
    """Both are boolean, [batch, 13]."""

    stated: Tensor
    hedged: Tensor  # Stated as possible, if at all.


@dataclass(frozen=True)
class Checklist:
    """Where each report of a batch stands."""

    plan: FindingPlan
    remaining: Tensor
    covered: Tensor  # The topics already called normal.


class SentenceTypes(nn.Module):
    states: Tensor
    hedges: Tensor
    topics: Tensor
    denies: Tensor

    def __init__(self, types: Sequence[SentenceType]) -> None:
        """The first of `types` is STOP."""
        super().__init__()
        topics = sorted({topic for each in types for topic in each.topics})
        for field, names in (("states", FINDINGS), ("topics", topics), ("denies", FINDINGS)):
            flags = [[name in getattr(each, field) for name in names] for each in types]
            self.register_buffer(field, torch.tensor(flags, dtype=torch.bool), persistent=False)
        hedged = torch.tensor([[each.hedged] for each in types])
        self.register_buffer("hedges", self.states & hedged, persistent=False)

    def __len__(self) -> int:
        return len(self.states)

    @property
    def concepts(self) -> Tensor:
        """[types, concepts]."""
        return torch.cat(
            [self.states, self.hedges.any(dim=1, keepdim=True), self.topics, self.denies], dim=1
        ).float()

    def plan_of(self, types: Tensor) -> FindingPlan:
        """Of reports with these types, [sentences, batch]."""
        return FindingPlan(self.states[types].any(dim=0), self.hedges[types].any(dim=0))

    def begin(self, plan: FindingPlan) -> Checklist:
        covered = plan.stated.new_zeros(len(plan.stated), self.topics.shape[1])
        return Checklist(plan, plan.stated, covered)

    def after(self, checklist: Checklist, chosen: Tensor) -> Checklist:
        remaining = checklist.remaining & ~self.states[chosen]
        return Checklist(checklist.plan, remaining, checklist.covered | self.topics[chosen])

    def forbidden(self, checklist: Checklist) -> Tensor:
        """[batch, types]. Every other type ticks something off, so a report always ends."""
        stated, hedged = checklist.plan
        forbidden = (
            _overlap(~checklist.remaining, self.states)
            | _overlap(~hedged, self.hedges)
            | _overlap(hedged, self.states & ~self.hedges)
            | _overlap(stated, self.denies)
            | _overlap(checklist.covered, self.topics)
        )
        is_empty = ~(stated.any(dim=1) | checklist.covered.any(dim=1))
        forbidden[:, STOP] = checklist.remaining.any(dim=1) | is_empty
        return forbidden


def _overlap(rows: Tensor, types: Tensor) -> Tensor:
    return rows.float() @ types.float().T > 0
