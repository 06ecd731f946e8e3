"""A plug-in with a decoder and a reward. docs/plugins.md says how to run it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cxrgen.models.flat_decoder import FlatDecoder
from cxrgen.models.interfaces import Blueprint, Encoding, Rollout
from cxrgen.models.system import System
from cxrgen.models.word_loop import Rows, WordLoop
from cxrgen.text.vocabulary import Report
from cxrgen.training.loop import Measures
from cxrgen.training.policy_gradient import Reward, RewardSetup
from cxrgen.training.studies import Batch

PARTS = {
    "decoder": {"gru": {"class": "GruDecoder"}},
    "reward": {"variety": {"class": "VarietyReward"}},
}


class GruWords(WordLoop):
    """Half of the visual vector starts a GRU, and the other half joins every word."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.cell = nn.GRUCell(2 * blueprint.settings.size, blueprint.settings.size)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        image, hidden = start.chunk(2, dim=1)
        return (image,), (hidden,)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        hidden = self.cell(torch.cat([embedded, *context], dim=1), *state)
        return hidden, (hidden,)


class GruDecoder(FlatDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint, GruWords(blueprint))


class VarietyReward(Reward):
    """The share of a report's sentences that are not repeats, against the greedy report's."""

    def __init__(self, system: System, setup: RewardSetup, corpus: Sequence[str]) -> None:
        self.device = setup.device

    def advantages(
        self, batch: Batch, sampled: Rollout, greedy: list[Report]
    ) -> tuple[Tensor, Measures]:
        ours, baseline = self._variety(sampled.reports), self._variety(greedy)
        measures = {"sampled_reward": ours.mean().item(), "greedy_reward": baseline.mean().item()}
        return (ours - baseline)[sampled.decisions.study], measures

    def _variety(self, reports: list[Report]) -> Tensor:
        shares = [len(set(map(tuple, report))) / len(report) for report in reports]
        return torch.tensor(shares, device=self.device)
