"""The built-in rewards of the method `reinforced`."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import OBSERVATIONS, POSITIVE, UNCERTAIN
from cxrgen.methods.reinforced.discriminators import build_discriminators
from cxrgen.models.interfaces import Level, Rollout
from cxrgen.models.part_settings import (
    ClinicalSettings,
    FluencySettings,
    IncrementSettings,
    MovingBaselineSettings,
)
from cxrgen.models.system import Generator, System
from cxrgen.text.cider import Cider, similarity
from cxrgen.text.sentences import split_sentences
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.text.vocabulary import Report
from cxrgen.training.checkpoints import State
from cxrgen.training.loop import Measures, make_optimizer, optimizer_step
from cxrgen.training.policy_gradient import Reward, RewardSetup
from cxrgen.training.reward_correlation import reward_correlation
from cxrgen.training.studies import Batch, ReportedStudies
from cxrgen.training.weights import load_weights

_PROBABILITY_OF_LABEL: dict[int | None, float] = {POSITIVE: 1.0, UNCERTAIN: 0.5}
# A decision's level, sentence and word.
Place = tuple[int, int, int]
FULL_STOP = ["."]


class AdversarialReward(Reward):
    """Adversarial reinforcement learning (Hou et al., Algorithm 3, lines 4 to 8)."""

    stateful = ("discriminators", "optimizer")

    def __init__(self, system: System, setup: RewardSetup, corpus: Sequence[str]) -> None:
        assert setup.discriminators, "the table of parts asks for them"
        self.discriminators = build_discriminators(system, setup.mismatched_negatives)
        load_weights(self.discriminators, setup.discriminators)
        self.optimizer = make_optimizer(self.discriminators.to(setup.device), setup.schedule)
        self.fluency_weight = FluencySettings.within(setup.entry).fluency_weight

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
            encoding = generator.encode(batch.images, batch.concepts, batch.indications)
            reports = generator.decoder.decode(encoding.take(places), sample=True).reports
            true = studies.observations[rows]
            rewards = self.discriminators.reward(reports, true, self.fluency_weight)
            return list(map(generator.vocabulary.decode, reports)), rewards

        return {"reward_correlation": reward_correlation(draw, studies.observations)}


class CiderClinicalReward(Reward):
    """NLGR-CCR (Liu et al. 2019): CIDEr, and agreement on the 14 observations."""

    def __init__(self, system: System, setup: RewardSetup, corpus: Sequence[str]) -> None:
        self.vocabulary = system.generator.vocabulary
        self.cider = Cider([r2gen_tokens(text) for text in corpus])
        self.labeler = Labeler()
        self.weight = ClinicalSettings.within(setup.entry).clinical_weight
        self.decay = MovingBaselineSettings.within(setup.entry).baseline_decay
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
    """The probability that a report and its reference agree on each observation, [reports, 14]."""
    ours, true = _probabilities(labeler, texts), _probabilities(labeler, references)
    return ours * true + (1 - ours) * (1 - true)


def _probabilities(labeler: Labeler, texts: Sequence[str]) -> Tensor:
    """p(+ | report), [reports, 14]."""
    labels = map(labeler.label, texts)
    return torch.tensor(
        [[_PROBABILITY_OF_LABEL.get(label[name], 0.0) for name in OBSERVATIONS] for label in labels]
    )


class IncrementReward(Reward):
    """HRGR-Agent (Li et al. 2018): what each sentence and each word adds to CIDEr."""

    def __init__(self, system: System, setup: RewardSetup, corpus: Sequence[str]) -> None:
        vocabulary: Any = system.generator.vocabulary
        self.spellings = [f" {token}" for token in vocabulary.tokens]
        if system.architecture.language_model:  # Its tokens are pieces of words.
            self.spellings = [vocabulary.spell([piece]) for piece in range(len(vocabulary))]
        self.cider = Cider([r2gen_tokens(text) for text in corpus])
        settings = IncrementSettings.within(setup.entry)
        self.discount, self.greedy_baseline = settings.discount, settings.greedy_baseline

    def advantages(
        self, batch: Batch, sampled: Rollout, greedy: list[Report]
    ) -> tuple[Tensor, Measures]:
        """Each decision's return, less that of the greedy report at the same place."""
        ours, our_scores = zip(*map(self.returns, sampled.reports, batch.texts), strict=True)
        theirs, their_scores = zip(*map(self.returns, greedy, batch.texts), strict=True)
        decisions = sampled.decisions
        columns = (decisions.study, decisions.level, decisions.sentence, decisions.word)
        advantages = []
        for study, level, sentence, word in zip(*(part.tolist() for part in columns), strict=True):
            place = (level, sentence, word)
            baseline = theirs[study].get(place, 0.0) if self.greedy_baseline else 0.0
            advantages.append(ours[study].get(place, 0.0) - baseline)
        measures = {"sampled_reward": fmean(our_scores), "greedy_reward": fmean(their_scores)}
        return torch.tensor(advantages, device=decisions.study.device), measures

    def returns(self, report: Report, reference: str) -> tuple[dict[Place, float], float]:
        """The discounted return at each place that has one, and the whole report's CIDEr."""
        sentences = [[*self._scored_as(words), FULL_STOP] for words in report]
        joined = [[token for piece in pieces for token in piece] for pieces in sentences]
        gains = self._increments(joined, reference)
        returns: dict[Place, float] = {}
        for position, value in enumerate(self._discounted(gains)):
            returns[Level.TEMPLATE, position, 0] = value
            # Going on after a sentence earns only what the later ones add.
            returns[Level.STOP, position - 1, 0] = value
        # A sentence is set against the reference's sentence in the same position, as in training.
        pairs = zip(sentences, split_sentences(reference), strict=False)
        for position, (pieces, wanted) in enumerate(pairs):
            for word, value in enumerate(self._discounted(self._increments(pieces, wanted))):
                returns[Level.WORD, position, word] = value
        return returns, sum(gains)

    def _scored_as(self, words: list[int]) -> Iterator[list[str]]:
        """The scored tokens that each word adds. A word in pieces counts at its last piece."""
        text = ""
        for piece, following in pairwise([*(self.spellings[word] for word in words), " "]):
            text, is_whole = text + piece, following.startswith(" ")
            yield r2gen_tokens(text) if is_whole else []
            text = "" if is_whole else text

    def _increments(self, pieces: Sequence[list[str]], reference: str) -> list[float]:
        wanted = self.cider.weigh(r2gen_tokens(reference))
        scores = (similarity(self.cider.weigh(prefix), wanted) for prefix in accumulate(pieces))
        return [after - before for before, after in pairwise([0.0, *scores])]

    def _discounted(self, rewards: list[float]) -> list[float]:
        backwards = accumulate(reversed(rewards), lambda later, now: now + self.discount * later)
        return list(backwards)[::-1]
