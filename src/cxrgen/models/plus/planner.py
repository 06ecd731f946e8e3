"""Which findings a report states: its *plan*."""

import torch
from torch import Tensor, nn
from torch.distributions import Bernoulli

from cxrgen.models.plus.sentence_types import FINDINGS, FindingPlan

# Boldness must travel most of its range while the decoder's weights hardly move.
_GAIN = 150
_SHARPNESS = 3  # How closely a sampled plan follows the thresholds.
_SURE = 50  # Log-odds are infinite for a finding that every training study has, or none.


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
        """In log-odds, between even odds and those of a rare finding's prevalence."""
        return _GAIN * self.boldness * self.prevalence.logit(eps=1e-6).clamp(max=0)

    def decide(self, log_odds: Tensor) -> FindingPlan:
        """From those of the 14 observations."""
        return FindingPlan(log_odds[:, 1:] > self.thresholds, log_odds[:, 1:] <= 0)

    def draw(self, log_odds: Tensor) -> tuple[FindingPlan, Tensor]:
        """A plan, and the log-probability of each of its decisions."""
        margins = log_odds[:, 1:].clamp(-_SURE, _SURE) - self.thresholds
        policy = Bernoulli(logits=_SHARPNESS * margins)
        stated = policy.sample()
        return FindingPlan(stated.bool(), log_odds[:, 1:] <= 0), policy.log_prob(stated)
