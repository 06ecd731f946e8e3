"""The rewards of HRGR-Agent (Li et al. 2018): what each sentence and each word adds to CIDEr."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import fmean

import torch
from torch import Tensor

from cxrgen.models.interfaces import Level, Rollout
from cxrgen.models.system import System
from cxrgen.models.transformer.pieces import PieceVocabulary
from cxrgen.text.cider import Cider, similarity
from cxrgen.text.sentences import split_sentences
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.text.vocabulary import Report
from cxrgen.training.loop import Measures
from cxrgen.training.policy_gradient import Reward, RewardSetup
from cxrgen.training.studies import Batch

# A decision's level, sentence and word.
Place = tuple[int, int, int]
FULL_STOP = ["."]


class IncrementReward(Reward):
    def __init__(self, system: System, setup: RewardSetup, corpus: Sequence[str]) -> None:
        vocabulary = system.generator.vocabulary
        self.spellings = [f" {token}" for token in vocabulary.tokens]
        if isinstance(vocabulary, PieceVocabulary):
            self.spellings = [vocabulary.spell([piece]) for piece in range(len(vocabulary))]
        self.cider = Cider([r2gen_tokens(text) for text in corpus])
        self.discount, self.greedy_baseline = setup.entry.discount, setup.entry.greedy_baseline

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
