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
    topics: tuple[str, ...] = ()
    denies: tuple[str, ...] = ()


class TypedSentence(NamedTuple):
    type: int
    words: list[int]


TypedReport = list[TypedSentence]


@dataclass(frozen=True)
class Checklist:
    """Where each report of a batch stands. All are boolean."""

    plan: Tensor  # The findings to state, [batch, 13].
    remaining: Tensor
    covered: Tensor  # The topics already called normal.


class SentenceTypes(nn.Module):
    states: Tensor
    topics: Tensor
    denies: Tensor

    def __init__(self, types: Sequence[SentenceType]) -> None:
        """The first of `types` is STOP."""
        super().__init__()
        topics = sorted({topic for each in types for topic in each.topics})
        for field, names in (("states", FINDINGS), ("topics", topics), ("denies", FINDINGS)):
            flags = [[name in getattr(each, field) for name in names] for each in types]
            self.register_buffer(field, torch.tensor(flags, dtype=torch.bool), persistent=False)

    def __len__(self) -> int:
        return len(self.states)

    @property
    def concepts(self) -> Tensor:
        """[types, concepts]."""
        return torch.cat([self.states, self.topics, self.denies], dim=1).float()

    def begin(self, plan: Tensor) -> Checklist:
        return Checklist(plan, plan, plan.new_zeros(len(plan), self.topics.shape[1]))

    def after(self, checklist: Checklist, chosen: Tensor) -> Checklist:
        remaining = checklist.remaining & ~self.states[chosen]
        return Checklist(checklist.plan, remaining, checklist.covered | self.topics[chosen])

    def forbidden(self, checklist: Checklist) -> Tensor:
        """[batch, types]. Every other type ticks something off, so a report always ends."""
        forbidden = (
            _overlap(~checklist.remaining, self.states)
            | _overlap(checklist.plan, self.denies)
            | _overlap(checklist.covered, self.topics)
        )
        is_empty = ~(checklist.plan.any(dim=1) | checklist.covered.any(dim=1))
        forbidden[:, STOP] = checklist.remaining.any(dim=1) | is_empty
        return forbidden


def _overlap(rows: Tensor, types: Tensor) -> Tensor:
    return rows.float() @ types.float().T > 0
