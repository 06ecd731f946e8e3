"""Which findings a report states: its *plan*."""

import torch
from torch import Tensor, nn
from torch.distributions import Bernoulli

from cxrgen.models.plus.sentence_types import FINDINGS

# A threshold must travel whole units of log-odds while the decoder's weights hardly move.
_GAIN = 300
_SHARPNESS = 2  # How closely a sampled plan follows the thresholds.


class Planner(nn.Module):
    """At first it states a finding that is likelier than not. Only reinforcement changes that."""

    def __init__(self) -> None:
        super().__init__()
        self.shifts = nn.Parameter(torch.zeros(len(FINDINGS)))

    @property
    def thresholds(self) -> Tensor:
        """In log-odds."""
        return _GAIN * self.shifts

    def decide(self, log_odds: Tensor) -> Tensor:
        """[batch, 13] from those of the 14 observations."""
        return log_odds[:, 1:] > self.thresholds

    def draw(self, log_odds: Tensor) -> tuple[Tensor, Tensor]:
        """A plan, and the log-probability of each of its decisions."""
        # They are infinite for a finding that every training study has, or none.
        policy = Bernoulli(logits=_SHARPNESS * (log_odds[:, 1:].clamp(-50, 50) - self.thresholds))
        plan = policy.sample()
        return plan.bool(), policy.log_prob(plan)
