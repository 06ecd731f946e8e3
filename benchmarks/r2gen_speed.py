"""A training step of `r2gen` on cached features, beside a plain version of the published design.

python benchmarks/r2gen_speed.py NLMCXR_reports.tgz [--precision fp32]

Both have R2Gen's sizes, random weights and IU X-Ray's reports, and run on one thread. The plain one
follows the equations of Chen et al. (2020) with PyTorch's own layers, on a padded batch.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import torch
from labeler_reports import read_reports
from speed import timed
from speed_models import Served, Ways, Workload, over_batches
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from cxrgen.methods.supervised.cross_entropy import SupervisedObjective
from cxrgen.models.parts import NetworkParts
from cxrgen.models.system import Architecture, Generator
from cxrgen.models.transformer.words import sinusoids
from cxrgen.runtime.device import set_cpu_precision
from cxrgen.training.loop import make_optimizer, optimizer_step
from cxrgen.training.settings import GeneratorSchedule
from cxrgen.training.studies import Batch

SIZE, LAYERS, HEADS, SLOTS, DROPOUT, BATCH = 512, 3, 8, 3, 0.1, 16
FEATURES = (2, 2048, 7, 7)  # Those of ResNet-101, for two films.


def attention(dropout: float = DROPOUT) -> nn.MultiheadAttention:
    return nn.MultiheadAttention(SIZE, HEADS, dropout, batch_first=True)


def mlp(inputs: int, between: nn.Module) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, SIZE), nn.ReLU(), between, nn.Linear(SIZE, SIZE))


class Memory(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention, self.mlp = attention(0), mlp(SIZE, nn.Identity())
        self.from_word, self.from_memory = nn.Linear(SIZE, 2 * SIZE), nn.Linear(SIZE, 2 * SIZE)

    def forward(self, words: Tensor) -> Tensor:
        memory, memories = torch.eye(SLOTS, SIZE).expand(len(words), -1, -1), []
        for word in words.split(1, dim=1):
            items = torch.cat([memory, word], dim=1)
            update = memory + self.attention(memory, items, items, need_weights=False)[0]
            update = update + self.mlp(update).relu()
            gates = self.from_word(word) + self.from_memory(memory.tanh())
            write, keep = gates.sigmoid().chunk(2, dim=2)
            memory = keep * memory + write * update.tanh()
            memories.append(memory.flatten(1))
        return torch.stack(memories, dim=1)


class ConditionalNorm(nn.LayerNorm):
    def __init__(self) -> None:
        super().__init__(SIZE)
        self.to_gain, self.to_bias = (mlp(SLOTS * SIZE, nn.Identity()) for _ in range(2))

    def forward(self, hidden: Tensor, memory: Tensor) -> Tensor:
        gain, bias = self.weight + self.to_gain(memory), self.bias + self.to_bias(memory)
        return gain * functional.layer_norm(hidden, [SIZE]) + bias


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(ConditionalNorm() for _ in range(3))
        self.to_words, self.to_film, self.dropout = attention(), attention(), nn.Dropout(DROPOUT)
        self.mlp = mlp(SIZE, self.dropout)

    def forward(self, hidden: Tensor, film: Tensor, memory: Tensor, later: Tensor) -> Tensor:
        words = self.norms[0](hidden, memory)
        read, _ = self.to_words(words, words, words, attn_mask=later, need_weights=False)
        hidden = hidden + self.dropout(read)
        read, _ = self.to_film(self.norms[1](hidden, memory), film, film, need_weights=False)
        hidden = hidden + self.dropout(read)
        return hidden + self.dropout(self.mlp(self.norms[2](hidden, memory)))


class PlainR2Gen(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            *(nn.Linear(FEATURES[1], SIZE), nn.ReLU(), nn.Dropout(0.5)),
            *(
                nn.TransformerEncoderLayer(
                    SIZE, HEADS, SIZE, DROPOUT, batch_first=True, norm_first=True
                )
                for _ in range(LAYERS)
            ),
            nn.LayerNorm(SIZE),
        )
        self.embedding, self.memory = nn.Embedding(words, SIZE), Memory()
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.output = nn.Sequential(nn.LayerNorm(SIZE), nn.Linear(SIZE, words))

    def loss(self, batch: Batch) -> Tensor:
        """Token 0 stands for the start, and for each full stop and the end."""
        rows = [[0, *(w for words in report for w in (*words, 0)), 0] for report in batch.reports]
        tokens = pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=-1)
        film = self.encoder(batch.images.flatten(3).transpose(2, 3).flatten(1, 2))
        steps = torch.arange(tokens.shape[1] - 1)
        hidden = self.embedding(tokens[:, :-1].clamp(min=0)) * SIZE**0.5 + sinusoids(steps, SIZE)
        memory = self.memory(hidden := functional.dropout(hidden, DROPOUT))
        for layer in self.layers:
            hidden = layer(hidden, film, memory, steps > steps[:, None])
        return functional.cross_entropy(self.output(hidden).mT, tokens[:, 1:], ignore_index=-1)


def training(workload: Workload) -> Iterator[Ways]:
    """Forward, backward and Adam's step."""
    shape = {"layers": LAYERS, "encoder_layers": LAYERS, "heads": HEADS, "feed_forward": SIZE}
    settings = {
        "backbone": {"name": "resnet101", "frozen": True, "stages": 1, "grid": FEATURES[-1]},
        "size": SIZE,
        "visual_dropout": 0.5,
        "transformer": shape | {"dropout": DROPOUT, "memory_slots": SLOTS},
    }
    parts = NetworkParts(encoder="transformer", decoder="r2gen")
    ours = Generator(
        Architecture(parts=parts, mlc=None, generator=settings, image_size=224, mesh_terms=[]),
        workload.vocabulary,
    )
    plain, schedule = PlainR2Gen(len(workload.vocabulary)), GeneratorSchedule()
    sizes = [sum(weight.numel() for weight in model.parameters()) for model in (ours, plain)]
    print("Weights: {:,} in cxrgen's, and {:,} in the plain one".format(*sizes))
    objective = SupervisedObjective(ours, Served(), Served(), schedule)
    optimizer, adam = make_optimizer(ours, schedule), torch.optim.Adam(plain.parameters(), 1e-4)

    def baseline(batch: Batch) -> None:
        adam.zero_grad()
        plain.loss(batch).backward()
        adam.step()

    yield {
        "cxrgen": over_batches(
            lambda batch: optimizer_step(optimizer, objective.loss(batch)[0], objective.name)
        ),
        "plain": over_batches(baseline),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--precision", choices=["bf16", "fp32"], default="bf16")
    given = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    set_cpu_precision(given.precision)
    texts = [text for text in read_reports(given.reports)["findings"] if text]
    random.Random(0).shuffle(texts)
    # R2Gen cuts a report at 60 tokens, which bounds its padding.
    texts = [" ".join(text.split()[:52]) for text in texts]
    workload = Workload(texts, torch.device("cpu"))
    batches = workload.batches(2, BATCH, FEATURES)
    timed(f"A step of {BATCH} studies", training(workload), batches, gpu=False, rounds=3)


if __name__ == "__main__":
    main()
