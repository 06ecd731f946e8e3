"""The learnt reward of `arl-plus`, and the rule-based one that is its control."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softplus

from cxrgen.labels.labeler import builtin_labeler
from cxrgen.methods.plus.cross_entropy import Split
from cxrgen.methods.plus.model import Writer
from cxrgen.methods.plus.settings import ReinforcedPlusSettings
from cxrgen.methods.reinforced.clinical_reward import agreement
from cxrgen.models.folded_cell import fixed_weights
from cxrgen.models.plus.discriminators import PlusDiscriminators
from cxrgen.models.plus.sentence_types import TypedReport
from cxrgen.text.cider import Cider
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.text.vocabulary import Report
from cxrgen.training.checkpoints import State
from cxrgen.training.loop import Measures, make_optimizer, optimizer_step, shuffled_batches
from cxrgen.training.settings import Schedule

DISCRIMINATOR_SIZE = 64
DISCRIMINATOR_SCHEDULE = Schedule(learning_rate=5e-3, batch_size=32)


class Samples(NamedTuple):
    rows: list[int]  # Of the split. They may repeat.
    stated: Tensor
    reports: list[TypedReport]


class Rewards(NamedTuple):
    """Each decision is credited with the part of the total that it can change."""

    total: Tensor  # [samples]
    of_wording: Tensor  # [samples]
    of_findings: Tensor  # [samples, 13]


class PlusReward(ABC):
    def __init__(self, settings: ReinforcedPlusSettings, writer: Writer, train: Split) -> None:
        self.settings, self.writer, self.train = settings, writer, train

    @abstractmethod
    def score(self, split: Split, samples: Samples) -> Rewards: ...

    def learn(self, samples: Samples) -> Measures:
        """From samples on the training split, after they have been scored."""
        return {}

    def state_dict(self) -> State:
        return {}

    def load_state_dict(self, state: State) -> None:  # noqa: B027
        """Go on from a checkpoint."""


class Adversarial(PlusReward):
    def __init__(self, settings: ReinforcedPlusSettings, writer: Writer, train: Split) -> None:
        super().__init__(settings, writer, train)
        self.discriminators = PlusDiscriminators(len(writer.vocabulary), DISCRIMINATOR_SIZE)
        self.optimizer = make_optimizer(self.discriminators, DISCRIMINATOR_SCHEDULE)
        # Unweighted, silence would be the best answer on every rare finding.
        present = train.observations[:, 1:].sum(dim=0)
        self.weight_of_present = ((len(train) - present) / present.clamp(min=1)).clamp(min=1)
        self.weight_of_present **= settings.class_balance
        self._pretrain()

    @torch.no_grad()
    def score(self, split: Split, samples: Samples) -> Rewards:
        reports, true = _words(samples.reports), split.observations[samples.rows, 1:]
        fluency = self.discriminators.fluency(reports).sigmoid()
        accuracy = self.discriminators.accuracy(reports, true).sigmoid() * self._weights(true)
        share = self.settings.fluency_weight
        fluency, accuracy = share * fluency, (1 - share) * accuracy
        return Rewards(fluency + accuracy.sum(dim=1), fluency, accuracy)

    def learn(self, samples: Samples) -> Measures:
        """Eq. 11, and Eq. 12 for each finding."""
        rows = list(dict.fromkeys(samples.rows))
        real, generated = _words([self.train.real[row] for row in rows]), _words(samples.reports)
        true, sizes = self.train.observations[rows + samples.rows, 1:], [len(real), len(generated)]
        as_real, as_generated = self.discriminators.fluency(real + generated).split(sizes)
        fluency = softplus(-as_real).mean() + softplus(as_generated).mean()
        # A real report fits its labels, and by the same term fits none that is changed.
        own, planned = self.discriminators.accuracy(real + generated, true).split(sizes)
        wrong = samples.stated != true[len(real) :]
        accuracy = (softplus(-own) * self._weights(true[: len(real)])).sum(dim=1).mean()
        accuracy = accuracy + (softplus(planned) * wrong).sum(dim=1).mean()
        optimizer_step(self.optimizer, fluency + accuracy, "Discriminators")
        return {"fluency_loss": fluency.item(), "accuracy_loss": accuracy.item()}

    def state_dict(self) -> State:
        return {"module": self.discriminators.state_dict(), "steps": self.optimizer.state_dict()}

    def load_state_dict(self, state: State) -> None:
        self.discriminators.load_state_dict(state["module"])
        self.optimizer.load_state_dict(state["steps"])

    def _weights(self, true: Tensor) -> Tensor:
        return torch.where(true > 0, self.weight_of_present, 1)

    def _pretrain(self) -> None:
        for _ in range(self.settings.discriminator_epochs):
            for rows in shuffled_batches(len(self.train), DISCRIMINATOR_SCHEDULE.batch_size):
                self.learn(draw_samples(self.writer, self.train, rows))


class CiderClinical(PlusReward):
    """That of `nlgr-ccr`."""

    def __init__(self, settings: ReinforcedPlusSettings, writer: Writer, train: Split) -> None:
        super().__init__(settings, writer, train)
        self.cider, self.labeler = Cider(list(map(r2gen_tokens, train.texts))), builtin_labeler()

    def score(self, split: Split, samples: Samples) -> Rewards:
        texts, references = (
            self.writer.texts(samples.reports),
            [split.texts[i] for i in samples.rows],
        )
        scores = map(self.cider.score, map(r2gen_tokens, texts), map(r2gen_tokens, references))
        cider = torch.tensor(list(scores))
        clinical = self.settings.clinical_weight * agreement(self.labeler, texts, references)
        shared = (cider + clinical[:, 0])[:, None]  # Any finding changes No Finding.
        return Rewards(cider + clinical.sum(dim=1), cider, shared + clinical[:, 1:])


REWARDS: dict[str, type[PlusReward]] = {"adversarial": Adversarial, "cider-clinical": CiderClinical}


@fixed_weights()
def draw_samples(writer: Writer, split: Split, rows: list[int]) -> Samples:
    encoded = split.encoded.take(rows)
    plan, _ = writer.planner.draw(encoded.log_odds)
    return Samples(
        rows, plan.stated, writer.decoder.decode(encoded.visual, plan, sample=True).reports
    )


def _words(reports: list[TypedReport]) -> list[Report]:
    return [[sentence.words for sentence in report] for report in reports]
