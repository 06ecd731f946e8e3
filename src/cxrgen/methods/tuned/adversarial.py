"""The discriminators of `arl-plus`, as the reward of a model that writes free text."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import torch
from torch import Tensor

from cxrgen.methods.plus.rewards import DISCRIMINATOR_SCHEDULE, Adversaries
from cxrgen.methods.tuned.stage import Labels, labels_of
from cxrgen.models.part_settings import PlusAdversarialSettings
from cxrgen.models.plus.sentence_types import FINDINGS
from cxrgen.text.vocabulary import UNKNOWN, Report, Vocabulary
from cxrgen.training.loop import shuffled_batches

MIN_COUNT = 3


class DiscriminatorReward(Adversaries):
    """It reads no report with a labeler. It knows only the labels of the studies."""

    def __init__(self, settings: PlusAdversarialSettings, train: pd.DataFrame, seed: int) -> None:
        torch.manual_seed(seed)
        self.vocabulary = Vocabulary.fit(train["findings"], MIN_COUNT)
        real, true = self._words(list(train["findings"])), _findings(labels_of(train))
        super().__init__(settings, len(self.vocabulary) + 1, true)
        # Samples are costly, so fluency is learnt only from those that training draws anyway.
        for _ in range(settings.discriminator_epochs):
            for rows in shuffled_batches(len(real), DISCRIMINATOR_SCHEDULE.batch_size):
                self.step([real[row] for row in rows], [], true[rows])

    def __call__(self, completions: list[str], observations: list[Labels], **_: Any) -> list[float]:
        return self.rewards(self._words(completions), _findings(observations)).total.tolist()

    @torch.enable_grad()
    def learn(self, reports: list[str], references: list[str], observations: list[Labels]) -> None:
        self.step(self._words(references), self._words(reports), _findings(observations))

    def _words(self, texts: Sequence[str]) -> list[Report]:
        """The discriminators skip <unk>. Rare words get another id, or nonsense would be free."""
        rare = len(self.vocabulary)
        return [
            [[rare if word == UNKNOWN else word for word in words] for words in report or [[]]]
            for report in map(self.vocabulary.encode, texts)
        ]


def _findings(observations: Sequence[Labels]) -> Tensor:
    return torch.tensor([[study[name] for name in FINDINGS] for study in observations]).float()
