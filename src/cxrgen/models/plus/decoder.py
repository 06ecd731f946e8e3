"""Hou's hierarchical decoder, repaired so that it says what it is told. See docs/arl.md."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.plus.sentence_types import (
    FINDINGS,
    STOP,
    Checklist,
    FindingPlan,
    SentenceType,
    SentenceTypes,
    TypedReport,
    TypedSentence,
)
from cxrgen.models.settings import GeneratorModel
from cxrgen.models.word_decoder import WordDecoder
from cxrgen.models.word_loop import choose
from cxrgen.text.vocabulary import EOS

_State = tuple[Tensor, Tensor] | None


@dataclass(frozen=True)
class Decoded:
    reports: list[TypedReport]
    log_probability: Tensor  # Of each report's types and words, given its plan.


class PlanDecoder(nn.Module):
    """The sentence LSTM reads what was written and picks a type, which the word LSTM words."""

    def __init__(
        self, types: Sequence[SentenceType], words: int, visual_size: int, settings: GeneratorModel
    ) -> None:
        super().__init__()
        size = settings.size
        self.types = SentenceTypes(types)
        concepts = self.types.concepts.shape[1]
        self.words = WordDecoder(Blueprint(settings, words, mesh_terms=concepts))
        self.dropout = nn.Dropout(settings.visual_dropout)
        self.from_study = nn.Linear(visual_size + 2 * len(FINDINGS), size)
        self.from_sentence = nn.EmbeddingBag(words, size)
        self.from_type = nn.Embedding(len(types), size)
        self.cell = nn.LSTMCell(2 * size, size)
        self.to_type = nn.Linear(size, len(types))
        self.to_topic = nn.Linear(2 * size, 2 * size)

    def losses(self, visual: Tensor, reports: Sequence[TypedReport]) -> dict[str, Tensor]:
        """The loss terms, averaged over the batch. The plan is what each report really states."""
        types = pad_sequence(
            [torch.tensor([*(sentence.type for sentence in report), STOP]) for report in reports],
            padding_value=STOP,
        )
        checklist = self.types.begin(self.types.plan_of(types))
        previous, state = visual.new_zeros(len(visual), self.cell.hidden_size), None
        visual, hiddens, chosen, targets, type_loss = self.dropout(visual), [], [], [], []
        for place, wanted in enumerate(types):
            logits, state = self._step(visual, checklist, previous, state)
            unfinished = [row for row, report in enumerate(reports) if place <= len(report)]
            type_loss.append(
                functional.cross_entropy(logits[unfinished], wanted[unfinished], reduction="sum")
            )
            words = [report[place].words if place < len(report) else [] for report in reports]
            hiddens.append(state[0][wanted != STOP])
            chosen.append(wanted[wanted != STOP])
            targets += [[*sentence, EOS] for sentence in words if sentence]
            previous, checklist = self._read(wanted, words), self.types.after(checklist, wanted)
        word_loss = self.words.loss(*self._topics(torch.cat(hiddens), torch.cat(chosen)), targets)
        return {"type": torch.stack(type_loss).sum() / len(visual), "word": word_loss / len(visual)}

    def decode(self, visual: Tensor, plan: FindingPlan, sample: bool) -> Decoded:
        checklist, going = self.types.begin(plan), plan.stated.new_ones(len(visual))
        previous, state = visual.new_zeros(len(visual), self.cell.hidden_size), None
        reports: list[TypedReport] = [[] for _ in range(len(visual))]
        total = visual.new_zeros(len(visual))
        while True:
            logits, state = self._step(visual, checklist, previous, state)
            chosen, log_probability = choose(logits, sample)
            total = total + log_probability * going
            going = going & (chosen != STOP)
            rows = going.nonzero().squeeze(1)
            if len(rows) == 0:
                return Decoded(reports, total)
            written = self.words.write(*self._topics(state[0][rows], chosen[rows]), sample)
            decisions = written.decisions
            total = total.index_add(0, rows[decisions.study], decisions.log_probability)
            words: list[list[int]] = [[] for _ in reports]
            for row, (sentence,) in zip(rows.tolist(), written.texts, strict=True):
                words[row] = sentence
                reports[row].append(TypedSentence(int(chosen[row]), sentence))
            chosen = chosen.masked_fill(~going, STOP)
            previous, checklist = self._read(chosen, words), self.types.after(checklist, chosen)

    def _step(
        self, visual: Tensor, checklist: Checklist, previous: Tensor, state: _State
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        told = torch.cat([visual, checklist.plan.stated, checklist.remaining], dim=1)
        study = self.from_study(told)
        hidden, memory = self.cell(torch.cat([study, previous], dim=1), state)
        logits = self.to_type(self.dropout(hidden))
        return logits.masked_fill(self.types.forbidden(checklist), -torch.inf), (hidden, memory)

    def _read(self, types: Tensor, sentences: Sequence[list[int]]) -> Tensor:
        words = torch.tensor(
            [word for sentence in sentences for word in sentence], dtype=torch.long
        )
        lengths = torch.tensor(list(map(len, sentences)))
        offsets = lengths.cumsum(dim=0) - lengths
        read: Tensor = self.from_sentence(words, offsets) + self.from_type(types)
        return read

    def _topics(self, hidden: Tensor, types: Tensor) -> tuple[Tensor, Encoding]:
        """The word LSTM's first state, and the concepts of its sentence's type to attend to."""
        start = self.to_topic(torch.cat([self.dropout(hidden), self.from_type(types)], dim=1))
        return start, Encoding(start, mesh=self.types.concepts[types])
