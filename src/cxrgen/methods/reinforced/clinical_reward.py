"""The rewards of NLGR-CCR (Liu et al. 2019): CIDEr, and agreement on the 14 observations."""

from collections.abc import Sequence

import torch
from torch import Tensor

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import OBSERVATIONS, POSITIVE, UNCERTAIN
from cxrgen.models.interfaces import Rollout
from cxrgen.models.system import System
from cxrgen.text.cider import Cider
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.text.vocabulary import Report
from cxrgen.training.checkpoints import State
from cxrgen.training.loop import Measures
from cxrgen.training.policy_gradient import Reward, RewardSetup
from cxrgen.training.studies import Batch

_CHANCE_POSITIVE: dict[int | None, float] = {POSITIVE: 1.0, UNCERTAIN: 0.5}


class CiderClinicalReward(Reward):
    def __init__(self, system: System, setup: RewardSetup, corpus: Sequence[str]) -> None:
        self.vocabulary = system.generator.vocabulary
        self.cider = Cider([r2gen_tokens(text) for text in corpus])
        self.labeler = Labeler()
        self.weight, self.decay = setup.entry.clinical_weight, setup.entry.baseline_decay
        self.clinical_baseline: float | None = None

    def advantages(
        self, batch: Batch, sampled: Rollout, greedy: list[Report]
    ) -> tuple[Tensor, Measures]:
        """CIDEr is set against the greedy report's, and agreement against its moving average."""
        texts = [self.vocabulary.decode(report) for report in sampled.reports]
        ciders = map(self._cider, texts, map(self.vocabulary.decode, greedy), batch.texts)
        sampled_cider, greedy_cider = torch.tensor(list(ciders)).T.contiguous()
        clinical = agreement(self.labeler, texts, batch.texts).sum(dim=1)

        mean = clinical.mean().item()
        baseline = mean if self.clinical_baseline is None else self.clinical_baseline
        self.clinical_baseline = self.decay * baseline + (1 - self.decay) * mean
        advantage = sampled_cider - greedy_cider + self.weight * (clinical - baseline)
        measures = {
            "sampled_reward": sampled_cider.mean().item(),
            "greedy_reward": greedy_cider.mean().item(),
            "clinical_reward": mean,
        }
        study = sampled.decisions.study
        return advantage.to(study.device)[study], measures

    def state_dict(self) -> State:
        return {"baseline": self.clinical_baseline}

    def load_state_dict(self, state: State) -> None:
        self.clinical_baseline = state["baseline"]

    def _cider(self, sampled: str, greedy: str, reference: str) -> list[float]:
        return self.cider.score_each(map(r2gen_tokens, (sampled, greedy)), r2gen_tokens(reference))


def agreement(labeler: Labeler, texts: Sequence[str], references: Sequence[str]) -> Tensor:
    """The chance that a report and its reference agree on each observation, [reports, 14]."""
    ours, true = _chances(labeler, texts), _chances(labeler, references)
    return ours * true + (1 - ours) * (1 - true)


def _chances(labeler: Labeler, texts: Sequence[str]) -> Tensor:
    """p(+ | report), [reports, 14]."""
    labels = map(labeler.label, texts)
    return torch.tensor(
        [[_CHANCE_POSITIVE.get(label[name], 0.0) for name in OBSERVATIONS] for label in labels]
    )
