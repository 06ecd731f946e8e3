"""The fluency and accuracy discriminators (Hou et al., section III-D). Both give logits."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence, pad_sequence

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.products import is_rounded, last_hidden, shared_products
from cxrgen.text.vocabulary import EOS, UNKNOWN, Report


class ReportReader(nn.Module):
    """LSTM(X): the last hidden state over a whole report."""

    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, size)
        self.lstm = nn.LSTM(size, size)

    def forward(self, reports: Sequence[Report]) -> Tensor:
        # The generator never writes <unk>, so leaving it in would give real reports away.
        sequences = [
            torch.tensor([word for words in report for word in (*words, EOS) if word != UNKNOWN])
            for report in reports
        ]
        # In fp32, PyTorch's LSTM is the quicker.
        if is_rounded(self.lstm.weight_hh_l0):  # type: ignore[arg-type]
            packed = pack_sequence(sequences, enforce_sorted=False)
            return last_hidden(self.lstm, packed._replace(data=self.embedding(packed.data)))
        padded = pad_sequence(sequences).to(self.embedding.weight.device)
        states: Tensor = self.lstm(self.embedding(padded))[0]
        return states[[len(sequence) - 1 for sequence in sequences], list(range(len(sequences)))]


class FluencyDiscriminator(nn.Module):
    """Eq. 8."""

    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.reader = ReportReader(vocabulary_size, size)
        self.to_logit = nn.Linear(size, 1)  # W_f

    def forward(self, reports: Sequence[Report]) -> Tensor:
        logits: Tensor = self.to_logit(self.reader(reports))
        return logits.squeeze(1)


class AccuracyDiscriminator(nn.Module):
    """Eq. 9."""

    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.reader = ReportReader(vocabulary_size, size)
        self.from_report = nn.Linear(size, len(OBSERVATIONS))  # W_a,h
        self.from_labels = nn.Linear(len(OBSERVATIONS), len(OBSERVATIONS))  # W_a,l
        self.to_logit = nn.Linear(len(OBSERVATIONS), 1)  # W_a,o

    def forward(self, reports: Sequence[Report], observations: Tensor) -> Tensor:
        return self.judge(self.reader(reports), observations)

    def judge(self, read: Tensor, observations: Tensor) -> Tensor:
        """Score reports already read, [batch, size], against labels [batch, 14]."""
        logits: Tensor = self.to_logit(self.from_labels(observations) * self.from_report(read))
        return logits.squeeze(1)


class Discriminators(nn.Module):
    def __init__(self, vocabulary_size: int, size: int, mismatched_negatives: bool) -> None:
        super().__init__()
        self.fluency = FluencyDiscriminator(vocabulary_size, size)
        self.accuracy = AccuracyDiscriminator(vocabulary_size, size)
        self.mismatched_negatives = mismatched_negatives

    @shared_products()
    def losses(
        self, real: Sequence[Report], generated: Sequence[Report], observations: Tensor
    ) -> dict[str, Tensor]:
        """Eq. 11 as `fluency` and Eq. 12 as `accuracy`, each a mean over the batch."""
        real_fluency, generated_fluency = self.fluency([*real, *generated]).chunk(2)
        real_read, generated_read = self.accuracy.reader([*real, *generated]).chunk(2)
        accuracy = _contrast(
            self.accuracy.judge(real_read, observations),
            self.accuracy.judge(generated_read, observations),
        )
        if self.mismatched_negatives:
            others, differs = mismatched_labels(observations)
            accepted = functional.softplus(self.accuracy.judge(real_read, others))
            accuracy = accuracy + (accepted * differs).mean()
        return {"fluency": _contrast(real_fluency, generated_fluency), "accuracy": accuracy}

    @shared_products()
    def reward(
        self, reports: Sequence[Report], observations: Tensor, fluency_weight: float
    ) -> Tensor:
        """Eq. 10, [batch]."""
        fluency = torch.sigmoid(self.fluency(reports))
        accuracy = torch.sigmoid(self.accuracy(reports, observations))
        return fluency_weight * fluency + (1 - fluency_weight) * accuracy


def mismatched_labels(observations: Tensor) -> tuple[Tensor, Tensor]:
    """Each study's neighbour's labels, and whether they really differ from its own."""
    others = observations.roll(1, dims=0)
    return others, (others != observations).any(dim=1)


def _contrast(real_logits: Tensor, generated_logits: Tensor) -> Tensor:
    """-log D(real) - log(1 - D(generated))."""
    return (functional.softplus(-real_logits) + functional.softplus(generated_logits)).mean()
