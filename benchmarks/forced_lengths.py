"""Makes an untrained decoder end each sentence and report where a reference does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest import mock

import torch
from literal import CERTAIN
from torch import Tensor

from cxrgen.models.hou.hierarchical_decoder import HierarchicalDecoder
from cxrgen.models.interfaces import Encoding
from cxrgen.models.word_loop import Rows, Stepper
from cxrgen.text.vocabulary import EOS, Report


class ForcedLengths:
    """A count of the words left rides in each row's state, and decides the logit of EOS."""

    def __init__(self, decoder: HierarchicalDecoder) -> None:
        self._decoder = decoder
        self._begin, self._stepper = decoder.words.begin, decoder.words.stepper
        self.references: Sequence[Report] = []

    @contextmanager
    def applied(self) -> Iterator[None]:
        words = self._decoder.words
        with (
            mock.patch.object(words, "begin", self._begin_counting),
            mock.patch.object(words, "stepper", self._count_steps),
            words.to_logits.register_forward_hook(self._end_sentences),
            self._decoder.sentences.register_forward_hook(self._end_reports),
        ):
            yield

    def embed(self, words: Tensor) -> Tensor:
        return self._inner.embed(words)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        *state, self._left = state
        output, state = self._inner.step(embedded, context, tuple(state))
        return output, (*state, self._left - 1)

    def _count_steps(self) -> Stepper:
        self._inner = self._stepper()
        return self

    def _begin_counting(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        context, state = self._begin(start, encoding)
        lengths = [len(sentence) for report in self.references for sentence in report]
        return context, (*state, torch.tensor(lengths, device=start.device))

    def _end_sentences(self, _module: object, _inputs: object, logits: Tensor) -> None:
        logits[:, EOS] = torch.where(self._left == 0, CERTAIN, -CERTAIN)

    def _end_reports(self, _module: object, _inputs: object, outputs: Rows) -> Rows:
        topics, stops = outputs
        places = range(1, stops.shape[1] + 1)
        signs = [[n >= len(report) or -1 for n in places] for report in self.references]
        return topics, stops + CERTAIN * stops.new_tensor(signs)
