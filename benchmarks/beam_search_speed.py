"""Beam search with cached keys and values, against reading each prefix again.

python benchmarks/beam_search_speed.py [--size 512] [--studies 2] [--beam 3] [--device cuda]

The decoders have R2Gen's shape and random weights. Every report is held to about 60 tokens, the
most that R2Gen writes.

It fails unless both write the same reports. With the defaults, on one core of an AMD EPYC, the
cache makes `transformer` 5.2 times as fast, and `r2gen` 7.2 times.
"""

import argparse
import time
from unittest import mock

import torch
from torch import Tensor

from cxrgen.models.interfaces import Blueprint, Encoding
from cxrgen.models.parts import PARTS, extended
from cxrgen.models.settings import Decoding, GeneratorModel
from cxrgen.models.transformer.words import LayeredWords
from cxrgen.models.word_loop import Rows
from cxrgen.runtime.device import choose_device

VOCABULARY, REGIONS, SENTENCES, WORDS = 760, 98, 6, 10


class Recomputing:
    """Keeps only the tokens, and takes them all through the decoder at every step.

    It still reads the film's keys and values only once.
    """

    def __init__(self, words: LayeredWords) -> None:
        self.words, self._begin = words, words.begin

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        context, first = self._begin(start, encoding)
        return context, (start.new_empty(len(start), 0, dtype=torch.long), *first)

    def embed(self, tokens: Tensor) -> Tensor:
        return tokens

    def step(self, tokens: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        prefix, first = torch.cat([state[0], tokens[:, None]], dim=1), state[1:]
        rows, steps = prefix.shape
        embedded = self.words.embed(prefix.T.flatten())
        outputs, _ = self.words.read(embedded, [rows] * steps, context, first)
        return outputs[-rows:], (prefix, *first)


@torch.no_grad()
def measure(name: str, size: int, studies: int, beam: int, device: torch.device) -> str:
    torch.manual_seed(0)
    part = PARTS["decoder"][name]
    settings = extended(GeneratorModel, [part])(size=size, max_sentences=SENTENCES, max_words=WORDS)
    decoder = part.load()(Blueprint(settings, VOCABULARY, 0)).to(device).eval()
    words, plain = decoder.words, Recomputing(decoder.words)
    words.decoding = Decoding(beam=beam, min_length=SENTENCES * WORDS)
    regions = torch.randn(studies, REGIONS, size, device=device)
    encoding = Encoding(regions[:, :2].flatten(1), regions=regions)
    clock = time.process_time if device.type == "cpu" else time.perf_counter

    def timed() -> tuple[float, list]:
        start = clock()
        reports = decoder.decode(encoding, sample=False).reports
        return clock() - start, reports

    timed()  # The first pass pays for warming up.
    cached, reports = timed()
    with mock.patch.multiple(words, begin=plain.begin, stepper=lambda: plain):
        recomputed, same = timed()
    if reports != same:
        raise SystemExit(f"{name}: the two ways wrote different reports")
    length = sum(len(sentence) for report in reports for sentence in report) / studies
    return (
        f"{name}: cached {cached:.2f} s, recomputed {recomputed:.2f} s, "
        f"{recomputed / cached:.1f} times as fast, with the same reports of {length:.0f} words"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in (("size", 512), ("studies", 2), ("beam", 3), ("device", "cpu")):
        parser.add_argument(f"--{option}", type=type(default), default=default)
    given = parser.parse_args()
    for decoder in ("transformer", "r2gen"):
        print(measure(decoder, given.size, given.studies, given.beam, choose_device(given.device)))
