"""What a report says, apart from its words: its *plan* of findings, and its sentences' types."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn
from torch.distributions import Bernoulli

from cxrgen.labels.observations import OBSERVATIONS

FINDINGS = OBSERVATIONS[1:]
STOP = 0  # The type that ends a report. It says nothing.
# Boldness must travel most of its range while the decoder's weights hardly move.
_GAIN = 150
_SHARPNESS = 3  # How closely a sampled plan follows the thresholds.
_SURE = 50  # Log-odds are infinite for a finding that every training study has, or none.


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
    """Which findings each report states, and which it hedges. Both are boolean, [batch, 13]."""

    stated: Tensor
    hedged: Tensor  # Stated as possible, if at all.


@dataclass(frozen=True)
class Checklist:
    """What each report of a batch has yet to state, and what it has called normal."""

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
        topics = sorted({topic for kind in types for topic in kind.topics})
        for field, names in (("states", FINDINGS), ("topics", topics), ("denies", FINDINGS)):
            flags = [[name in getattr(kind, field) for name in names] for kind in types]
            self.register_buffer(field, torch.tensor(flags, dtype=torch.bool), persistent=False)
        hedged = torch.tensor([[kind.hedged] for kind in types])
        self.register_buffer("hedges", self.states & hedged, persistent=False)

    def __len__(self) -> int:
        return len(self.states)

    @property
    def concepts(self) -> Tensor:
        """What each type says, as flags for the word LSTM to attend to: [types, concepts]."""
        return torch.cat(
            [self.states, self.hedges.any(dim=1, keepdim=True), self.topics, self.denies], dim=1
        ).float()

    def plan_of(self, types: Tensor) -> FindingPlan:
        """The plan that reports with these types, [sentences, batch], have carried out."""
        return FindingPlan(self.states[types].any(dim=0), self.hedges[types].any(dim=0))

    def begin(self, plan: FindingPlan) -> Checklist:
        covered = plan.stated.new_zeros(len(plan.stated), self.topics.shape[1])
        return Checklist(plan, plan.stated, covered)

    def after(self, checklist: Checklist, chosen: Tensor) -> Checklist:
        remaining = checklist.remaining & ~self.states[chosen]
        return Checklist(checklist.plan, remaining, checklist.covered | self.topics[chosen])

    def forbidden(self, checklist: Checklist) -> Tensor:
        """The types that may not come next, [batch, types].

        Each allowed type but STOP ticks something off the checklist, so a report always ends.
        """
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


class Planner(nn.Module):
    """At first it states a finding that is likelier than not. Only reinforcement changes that.

    One number moves all thresholds, so the common findings teach those too rare to be sampled.
    """

    prevalence: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.boldness = nn.Parameter(torch.zeros(()))
        self.register_buffer("prevalence", torch.full((len(FINDINGS),), 0.5))

    @property
    def thresholds(self) -> Tensor:
        """The log-odds above which each finding is stated. Boldness lowers a rare one's most."""
        return _GAIN * self.boldness * self.prevalence.logit(eps=1e-6).clamp(max=0)

    def decide(self, log_odds: Tensor) -> FindingPlan:
        """The likeliest plan, from the log-odds of the 14 observations."""
        return FindingPlan(log_odds[:, 1:] > self.thresholds, log_odds[:, 1:] <= 0)

    def draw(self, log_odds: Tensor) -> tuple[FindingPlan, Tensor]:
        """A plan, and the log-probability of each of its decisions."""
        margins = log_odds[:, 1:].clamp(-_SURE, _SURE) - self.thresholds
        policy = Bernoulli(logits=_SHARPNESS * margins)
        stated = policy.sample()
        return FindingPlan(stated.bool(), log_odds[:, 1:] <= 0), policy.log_prob(stated)
