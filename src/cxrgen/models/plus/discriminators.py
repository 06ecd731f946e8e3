"""Hou's two discriminators, repaired so that their reward follows what is right."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cxrgen.models.hou.discriminators import FluencyDiscriminator, ReportReader
from cxrgen.models.plus.sentence_types import FINDINGS
from cxrgen.text.vocabulary import Report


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
        return torch.stack([own.amax(dim=0) for own in by_report]) * (2 * findings - 1)


class PlusDiscriminators(nn.Module):
    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.fluency = FluencyDiscriminator(vocabulary_size, size)
        self.accuracy = FindingDiscriminator(vocabulary_size, size)
