"""The reward of adversarial reinforcement learning (Hou et al., Algorithm 3, lines 4 to 8)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from cxrgen.methods.reinforced.discriminators import build_discriminators
from cxrgen.models.interfaces import Rollout
from cxrgen.models.system import Generator, System
from cxrgen.text.vocabulary import Report
from cxrgen.training.checkpoints import State
from cxrgen.training.loop import Measures, make_optimizer, optimizer_step
from cxrgen.training.policy_gradient import Reward, RewardSetup
from cxrgen.training.reward_correlation import reward_correlation
from cxrgen.training.studies import Batch, ReportedStudies
from cxrgen.training.weights import load_weights


class AdversarialReward(Reward):
    def __init__(self, system: System, setup: RewardSetup, corpus: Sequence[str]) -> None:
        assert setup.discriminators, "the table of parts asks for them"
        self.discriminators = build_discriminators(system, setup.mismatched_negatives)
        load_weights(self.discriminators, setup.discriminators)
        self.optimizer = make_optimizer(self.discriminators.to(setup.device), setup.schedule)
        self.fluency_weight = setup.entry.fluency_weight

    def advantages(
        self, batch: Batch, sampled: Rollout, greedy: list[Report]
    ) -> tuple[Tensor, Measures]:
        """Update both discriminators, then let them score the sampled and the greedy reports."""
        terms = self.discriminators.losses(batch.reports, sampled.reports, batch.observations)
        optimizer_step(self.optimizer, terms["fluency"] + terms["accuracy"], "Discriminators")
        with torch.no_grad():
            sampled_reward, greedy_reward = self.discriminators.reward(
                [*sampled.reports, *greedy], batch.observations.repeat(2, 1), self.fluency_weight
            ).chunk(2)
        measures = {f"{name}_loss": term.item() for name, term in terms.items()} | {
            "sampled_reward": sampled_reward.mean().item(),
            "greedy_reward": greedy_reward.mean().item(),
        }
        return (sampled_reward - greedy_reward)[sampled.decisions.study], measures

    def validate(self, generator: Generator, studies: ReportedStudies) -> Measures:
        def draw(rows: list[int]) -> tuple[list[str], Tensor]:
            different, places = torch.tensor(rows).unique(return_inverse=True)
            batch = studies.batch(different.tolist())
            encoding = generator.encode(batch.images, batch.concepts, batch.indications).take(
                places
            )
            reports = generator.decoder.decode(encoding, sample=True).reports
            true = studies.observations[rows]
            rewards = self.discriminators.reward(reports, true, self.fluency_weight)
            return list(map(generator.vocabulary.decode, reports)), rewards

        return {"reward_correlation": reward_correlation(draw, studies.observations)}

    def state_dict(self) -> State:
        return {
            "module": self.discriminators.state_dict(),
            "optimizer": self.optimizer.state_dict(),
        }

    def load_state_dict(self, state: State) -> None:
        self.discriminators.load_state_dict(state["module"])
        self.optimizer.load_state_dict(state["optimizer"])
