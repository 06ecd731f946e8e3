"""The learnt reward of `arl-plus`, and the rule-based one that is its control."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from cxrgen.labels.labeler import builtin_labeler
from cxrgen.methods.plus.cross_entropy import Split
from cxrgen.methods.plus.model import Writer
from cxrgen.methods.plus.settings import ReinforcedPlusSettings
from cxrgen.methods.reinforced.rewards import agreement
from cxrgen.models.folded_cell import fixed_weights
from cxrgen.models.hou.discriminators import FluencyDiscriminator, ReportReader
from cxrgen.models.part_settings import ClinicalSettings, PlusAdversarialSettings
from cxrgen.models.plus.sentence_types import FINDINGS, TypedReport
from cxrgen.text.cider import Cider
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.text.vocabulary import Report
from cxrgen.training.loop import (
    Measures,
    Resumable,
    make_optimizer,
    optimizer_step,
    shuffled_batches,
)
from cxrgen.training.settings import Schedule

DISCRIMINATOR_SIZE = 64
DISCRIMINATOR_SCHEDULE = Schedule(learning_rate=5e-3, batch_size=32)


class FindingDiscriminator(nn.Module):
    """Eq. 9 with a verdict for each finding, from the sentence that speaks most for it."""

    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.reader = ReportReader(vocabulary_size, size)
        self.to_logits = nn.Linear(size, len(FINDINGS))

    def forward(self, reports: Sequence[Report], findings: Tensor) -> Tensor:
        """The log-odds that each report fits each of its labels, [batch, 13]."""
        sentences = [tuple(words) for report in reports for words in report]
        # Reports share most of their sentences.
        places = {words: place for place, words in enumerate(dict.fromkeys(sentences))}
        logits = self.to_logits(self.reader([[list(words)] for words in places]))
        by_report = logits[[places[words] for words in sentences]].split(list(map(len, reports)))
        return torch.stack([rows.amax(dim=0) for rows in by_report]) * (2 * findings - 1)


class PlusDiscriminators(nn.Module):
    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.fluency = FluencyDiscriminator(vocabulary_size, size)
        self.accuracy = FindingDiscriminator(vocabulary_size, size)


class Samples(NamedTuple):
    rows: list[int]  # The rows of the split that were sampled for. They may repeat.
    stated: Tensor
    reports: list[TypedReport]


class Rewards(NamedTuple):
    """Each decision is credited with the part of the total that it can change."""

    total: Tensor  # [samples]
    of_wording: Tensor  # [samples]
    of_findings: Tensor  # [samples, 13]


class PlusReward(Resumable, ABC):
    """Built from the system's settings, the Writer that it trains, and the training split."""

    @abstractmethod
    def score(self, split: Split, samples: Samples) -> Rewards: ...

    def learn(self, samples: Samples) -> Measures:
        """Learn from samples on the training split, after they have been scored."""
        return {}


class Adversaries(Resumable):
    """Hou's two discriminators, repaired so that their reward follows what is right."""

    stateful = ("discriminators", "optimizer")

    def __init__(self, settings: PlusAdversarialSettings, words: int, findings: Tensor) -> None:
        """`words` is the size of the vocabulary. `findings` are the training split's labels."""
        self.settings = settings
        self.discriminators = PlusDiscriminators(words, DISCRIMINATOR_SIZE)
        self.optimizer = make_optimizer(self.discriminators, DISCRIMINATOR_SCHEDULE)
        # Unweighted, silence would be the best answer on every rare finding.
        present = findings.sum(dim=0)
        self.weight_of_present = ((len(findings) - present) / present.clamp(min=1)).clamp(min=1)
        self.weight_of_present **= settings.class_balance

    @torch.no_grad()
    def rewards(self, reports: list[Report], true: Tensor) -> Rewards:
        fluency = self.discriminators.fluency(reports).sigmoid()
        accuracy = self.discriminators.accuracy(reports, true).sigmoid() * self._weights(true)
        share = self.settings.fluency_weight
        fluency, accuracy = share * fluency, (1 - share) * accuracy
        return Rewards(fluency + accuracy.sum(dim=1), fluency, accuracy)

    def step(
        self, real: list[Report], generated: list[Report], true: Tensor, wrong: Tensor | None = None
    ) -> Measures:
        """Take one step on Eq. 11, and on Eq. 12 for each finding.

        `wrong` marks the findings that each generated report is known to have wrong. With it,
        `true` has the labels of the generated reports after those of the real ones.
        """
        fluency = torch.zeros(())
        if generated:
            logits = self.discriminators.fluency(real + generated)
            as_real, as_generated = logits.split([len(real), len(generated)])
            fluency = softplus(-as_real).mean() + softplus(as_generated).mean()
        # A real report fits its labels, and by the same term fits none that is changed.
        judged = real if wrong is None else real + generated
        fits = self.discriminators.accuracy(judged, true)
        real_fit, planned_fit = fits.split([len(real), len(judged) - len(real)])
        accuracy = (softplus(-real_fit) * self._weights(true[: len(real)])).sum(dim=1).mean()
        if wrong is not None:
            accuracy = accuracy + (softplus(planned_fit) * wrong).sum(dim=1).mean()
        optimizer_step(self.optimizer, fluency + accuracy, "Discriminators")
        return {"fluency_loss": fluency.item(), "accuracy_loss": accuracy.item()}

    def _weights(self, true: Tensor) -> Tensor:
        return torch.where(true > 0, self.weight_of_present, 1)


class Adversarial(Adversaries, PlusReward):
    def __init__(self, settings: ReinforcedPlusSettings, writer: Writer, train: Split) -> None:
        own = PlusAdversarialSettings.within(settings)
        super().__init__(own, len(writer.vocabulary), train.observations[:, 1:])
        self.writer, self.train = writer, train
        self._pretrain()

    def score(self, split: Split, samples: Samples) -> Rewards:
        return self.rewards(_words(samples.reports), split.observations[samples.rows, 1:])

    def learn(self, samples: Samples) -> Measures:
        rows = list(dict.fromkeys(samples.rows))
        real, generated = _words([self.train.real[row] for row in rows]), _words(samples.reports)
        true = self.train.observations[rows + samples.rows, 1:]
        return self.step(real, generated, true, samples.stated != true[len(real) :])

    def _pretrain(self) -> None:
        for _ in range(self.settings.discriminator_epochs):
            for rows in shuffled_batches(len(self.train), DISCRIMINATOR_SCHEDULE.batch_size):
                self.learn(draw_samples(self.writer, self.train, rows))


class CiderClinical(PlusReward):
    """The reward of `nlgr-ccr`: CIDEr, and agreement on the 14 observations."""

    def __init__(self, settings: ReinforcedPlusSettings, writer: Writer, train: Split) -> None:
        self.weight, self.writer = ClinicalSettings.within(settings).clinical_weight, writer
        self.cider, self.labeler = Cider(list(map(r2gen_tokens, train.texts))), builtin_labeler()

    def score(self, split: Split, samples: Samples) -> Rewards:
        texts = self.writer.texts(samples.reports)
        references = [split.texts[row] for row in samples.rows]
        scores = map(self.cider.score, map(r2gen_tokens, texts), map(r2gen_tokens, references))
        cider = torch.tensor(list(scores))
        clinical = self.weight * agreement(self.labeler, texts, references)
        shared = (cider + clinical[:, 0])[:, None]  # Any finding changes No Finding.
        return Rewards(cider + clinical.sum(dim=1), cider, shared + clinical[:, 1:])


@fixed_weights()
def draw_samples(writer: Writer, split: Split, rows: list[int]) -> Samples:
    encoded = split.encoded.take(rows)
    plan, _ = writer.planner.draw(encoded.log_odds)
    decoded = writer.decoder.decode(encoded.visual, plan, sample=True)
    return Samples(rows, plan.stated, decoded.reports)


def _words(reports: list[TypedReport]) -> list[Report]:
    return [[sentence.words for sentence in report] for report in reports]
