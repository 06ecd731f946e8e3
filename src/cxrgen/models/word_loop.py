"""Writing word by word, for any cell or stack of layers: teacher forcing, decoding and sampling.

A *row* is one sentence for a hierarchical decoder, and a whole report for a flat one. All rows run
together, and each is dropped as it ends. EOS ends a sentence, and BOS after it ends the report.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence

from cxrgen.models.beam_search import Predict, advance, beam_search, take
from cxrgen.models.interfaces import Blueprint, Decisions, Encoding, Level
from cxrgen.models.products import Linear
from cxrgen.models.settings import Decoding
from cxrgen.text.vocabulary import BOS, EOS, UNKNOWN, Report

# Tensors whose first axis is the rows.
Rows = tuple[Tensor, ...]
# Asking which rows have ended makes the host wait for a GPU. So finished rows keep decoding until
# the next check, and their output is dropped.
GPU_STEPS_PER_CHECK = 8


class Stepper(Protocol):
    def embed(self, words: Tensor) -> Tensor: ...

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]: ...


@dataclass(frozen=True)
class Written:
    texts: list[Report]  # The sentences of each row.
    decisions: Decisions  # With the row as `study`.


class WordLoop(nn.Module, ABC):
    banned: Tensor
    decoding = Decoding()  # Training always decodes greedily. A loaded model may set another.

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        size = blueprint.settings.size
        self.max_words = blueprint.settings.max_words
        self.embedding = nn.Embedding(blueprint.vocabulary_size, size)
        self.dropout = nn.Dropout(blueprint.settings.word_dropout)
        self.to_logits = Linear(size, blueprint.vocabulary_size)
        # The tokens that may not follow each special token. Real words share the row of UNKNOWN.
        banned = torch.zeros(UNKNOWN + 1, blueprint.vocabulary_size, dtype=torch.bool)
        banned[:, UNKNOWN] = banned[[BOS, EOS], EOS] = banned[[BOS, UNKNOWN], BOS] = True
        self.register_buffer("banned", banned, persistent=False)

    @abstractmethod
    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        """What stays the same at every step, and the first state. `start` is [rows, 2 * size]."""

    @abstractmethod
    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        """The vector that predicts the next word, [rows, size], and the next state."""

    def embed(self, words: Tensor) -> Tensor:
        embedded: Tensor = self.embedding(words)
        return embedded

    def stepper(self) -> Stepper:
        """The object that takes one batch through its steps. A cell may return a faster form."""
        return self

    def loss(self, start: Tensor, encoding: Encoding, targets: Sequence[list[int]]) -> Tensor:
        """Cross-entropy of each row's tokens, its ending ones included, summed."""
        if not targets:
            return start.new_zeros(())
        pairs = [torch.tensor([[BOS, *tokens[:-1]], tokens]).T for tokens in targets]
        # torch's annotation of PackedSequence.to keeps only the overload for a dtype.
        packed = pack_sequence(pairs, enforce_sorted=False).to(start.device)  # type: ignore[arg-type]
        previous, wanted = packed.data.unbind(dim=1)
        context, state = (take(part, packed.sorted_indices) for part in self.begin(start, encoding))
        outputs = self.teacher_forced(previous, packed.batch_sizes.tolist(), context, state)
        logits = self.to_logits(self.dropout(outputs))
        return functional.cross_entropy(logits, wanted, reduction="sum")

    def teacher_forced(
        self, previous: Tensor, rows_per_step: list[int], context: Rows, state: Rows
    ) -> Tensor:
        """The output after each of the packed tokens, [tokens, size]."""
        stepper, outputs = self.stepper(), []
        for embedded in stepper.embed(previous).split(rows_per_step):
            if len(embedded) < len(state[0]):  # Longest first: those that ended are at the back.
                context, state = (take(part, slice(len(embedded))) for part in (context, state))
            output, state = stepper.step(embedded, context, state)
            outputs.append(output)
        return torch.cat(outputs)

    def write(self, start: Tensor, encoding: Encoding, sample: bool, sentences: int = 1) -> Written:
        """Write up to `sentences` for each row. No sentence is empty or holds a special token."""
        stepper, limits = self.stepper(), (sentences, self.max_words)

        def predict(tokens: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
            output, state = stepper.step(stepper.embed(tokens), context, state)
            logits = self.to_logits(self.dropout(output))
            return logits.masked_fill(self.banned[tokens.clamp(max=UNKNOWN)], -torch.inf), state

        rows, begun = torch.arange(len(start), device=start.device), self.begin(start, encoding)
        if sample or self.decoding == Decoding() or len(rows) == 0:
            columns = _one_draft(predict, begun, rows, limits, sample)
        else:
            columns = beam_search(predict, begun, rows, limits, self.decoding)
        tokens, log_probability, rows, sentence, word = columns
        texts: list[Report] = [[] for _ in range(len(start))]
        for row, token, place in zip(rows.tolist(), tokens.tolist(), word.tolist(), strict=True):
            if token > UNKNOWN:
                if place == 0:
                    texts[row].append([])
                texts[row][-1].append(token)
        level = torch.where(tokens == BOS, Level.STOP, Level.WORD)
        return Written(texts, Decisions(log_probability, rows, sentence, level, word))


def choose(logits: Tensor, sample: bool) -> tuple[Tensor, Tensor]:
    """A choice for each row of [rows, options], and its log-probability."""
    log_probabilities = logits.log_softmax(dim=1)
    if sample:
        chosen = log_probabilities.exp().multinomial(1)
    else:
        chosen = log_probabilities.argmax(dim=1, keepdim=True)
    return chosen.squeeze(1), log_probabilities.gather(1, chosen).squeeze(1)


def _one_draft(
    predict: Predict, start: tuple[Rows, Rows], rows: Tensor, limits: tuple[int, int], sample: bool
) -> Rows:
    """Decode greedily or by sampling, and return the same columns as `beam_search`."""
    (context, state), tokens = start, torch.full_like(rows, BOS)
    sentence, word, steps = torch.zeros_like(rows), torch.zeros_like(rows), []
    for number in count(1):
        logits, state = predict(tokens, context, state)
        tokens, log_probability = choose(logits, sample)
        steps.append((tokens, log_probability, rows, sentence, word))
        tokens, sentence, word = advance(tokens, sentence, word, *limits)
        if not rows.is_cpu and number % GPU_STEPS_PER_CHECK:
            continue
        alive = (sentence < limits[0]).nonzero().squeeze(1)
        if len(alive) == 0:
            break
        if len(alive) < len(rows):
            rows, tokens, sentence, word = take((rows, tokens, sentence, word), alive)
            context, state = take(context, alive), take(state, alive)
    columns = tuple(map(torch.cat, zip(*steps, strict=True)))
    return take(columns, (columns[3] < limits[0]).nonzero().squeeze(1))
