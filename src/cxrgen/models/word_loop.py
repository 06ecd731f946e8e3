"""Writing word by word, for any recurrent cell: teacher forcing, greedy decoding and sampling.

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

from cxrgen.models.interfaces import Blueprint, Decisions, Encoding, Level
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

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        size = blueprint.settings.size
        self.max_words = blueprint.settings.max_words
        self.embedding = nn.Embedding(blueprint.vocabulary_size, size)
        self.dropout = nn.Dropout(blueprint.settings.word_dropout)
        self.to_logits = nn.Linear(size, blueprint.vocabulary_size)
        # By the previous token, with every real word in the row of UNKNOWN.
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
        """What takes one batch through its steps: a cell may have a faster form."""
        return self

    def loss(self, start: Tensor, encoding: Encoding, targets: Sequence[list[int]]) -> Tensor:
        """Cross-entropy of each row's tokens, its ending ones included, summed."""
        if not targets:
            return start.new_zeros(())
        pairs = [torch.tensor([[BOS, *tokens[:-1]], tokens]).T for tokens in targets]
        # torch's annotation of PackedSequence.to keeps only the overload for a dtype.
        packed = pack_sequence(pairs, enforce_sorted=False).to(start.device)  # type: ignore[arg-type]
        previous, wanted = packed.data.unbind(dim=1)
        context, state = (
            _take(part, packed.sorted_indices) for part in self.begin(start, encoding)
        )
        stepper, outputs = self.stepper(), []
        for embedded in stepper.embed(previous).split(packed.batch_sizes.tolist()):
            if len(embedded) < len(state[0]):  # Longest first: those that ended are at the back.
                context, state = (_take(part, slice(len(embedded))) for part in (context, state))
            output, state = stepper.step(embedded, context, state)
            outputs.append(output)
        logits = self.to_logits(self.dropout(torch.cat(outputs)))
        return functional.cross_entropy(logits, wanted, reduction="sum")

    def write(self, start: Tensor, encoding: Encoding, sample: bool, sentences: int = 1) -> Written:
        """Up to so many sentences a row. None is empty, and none holds a special token."""
        rows = torch.arange(len(start), device=start.device)
        tokens = torch.full_like(rows, BOS)
        sentence, word = torch.zeros_like(rows), torch.zeros_like(rows)
        context, state = self.begin(start, encoding)
        stepper, steps = self.stepper(), []
        for number in count(1):
            output, state = stepper.step(stepper.embed(tokens), context, state)
            logits = self.to_logits(self.dropout(output))
            logits = logits.masked_fill(self.banned[tokens.clamp(max=UNKNOWN)], -torch.inf)
            tokens, log_probability = choose(logits, sample)
            steps.append((tokens, log_probability, rows, sentence, word))

            ended = (tokens == EOS) | (word == self.max_words - 1)
            sentence = (sentence + ended).masked_fill(tokens == BOS, sentences)
            tokens, word = tokens.masked_fill(ended, EOS), (word + 1).masked_fill(ended, 0)
            if not start.is_cpu and number % GPU_STEPS_PER_CHECK:
                continue
            alive = (sentence < sentences).nonzero().squeeze(1)
            if len(alive) == 0:
                break
            if len(alive) < len(rows):
                rows, tokens, sentence, word = _take((rows, tokens, sentence, word), alive)
                context, state = _take(context, alive), _take(state, alive)

        columns = tuple(map(torch.cat, zip(*steps, strict=True)))
        heard = (columns[3] < sentences).nonzero().squeeze(1)
        tokens, log_probability, rows, sentence, word = _take(columns, heard)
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


def _take(tensors: Rows, rows: Tensor | slice | None) -> Rows:
    return tuple(tensor[rows] for tensor in tensors)
