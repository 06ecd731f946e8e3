"""Fit resources/chest_mirroring.safetensors, on IU X-Ray's odd-numbered studies and phantoms.

python benchmarks/fit_mirroring.py IMAGES_FOLDER indiana_projections.csv OUT.safetensors
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from drawn_pictures import SIDE, X, Y, expose, grey, reframe, sicken
from fit_recognizer import iu_films, study_number
from numpy.random import Generator
from PIL import Image
from safetensors.torch import save_file
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from cxrgen.images.radiographs import read_radiograph, squash
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening import sketch
from cxrgen.images.screening.recognizer import STRIDES
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import sample_findings

Example = tuple[Image.Image, float]  # With the chance that the film is mirrored as it comes.

COPIES = {FRONTAL: 20, LATERAL: 2}
MIRRORED_SHARE = {FRONTAL: 0.002, LATERAL: 0.07}
PHANTOMS = {draw_frontal: 3_000, draw_lateral: 400}
CHANNELS, POOLED_GRID = (12, 24, 32, 48, 48), 4
EPOCHS, BATCH = 6, 64


def whiten_one_side(film: Image.Image, rng: Generator) -> Image.Image:
    """As an effusion or a collapse does, which must not pass for the heart."""
    pixels = np.asarray(film, np.float32)
    across = (X - rng.choice([-1, 1]) * rng.uniform(0.3, 0.6)) / rng.uniform(0.2, 0.45)
    down = (Y - rng.uniform(-0.5, 0.5)) / rng.uniform(0.15, 0.8)
    shadow = rng.uniform(0.5, 1) * np.exp(-(across**4) - down**4)
    white = np.quantile(pixels[::4, ::4], rng.uniform(0.6, 0.9))
    return grey(pixels + shadow * (white - pixels).clip(0))


def examples(films: dict[Path, str], rng: Generator) -> Iterator[Example]:
    for path, view in films.items():
        yield (film := Image.fromarray(read_radiograph(path, SIDE))), MIRRORED_SHARE[view]
        for _ in range(COPIES[view]):
            copy = whiten_one_side(film, rng) if rng.random() < 0.6 else film
            copy = sicken(copy, rng) if rng.random() < 0.4 else copy
            copy = reframe(copy, rng, rng.normal(0, 6), rng.uniform(0.75, 1.25))
            yield expose(copy, rng), MIRRORED_SHARE[view]
    for draw, count in PHANTOMS.items():
        for _ in range(count):
            findings = sample_findings(rng, 0.25)
            film = draw(findings, sample_anatomy(findings, rng), rng.integers(16, SIDE), rng)
            yield Image.fromarray(film), 1e-6


def fit(thumbnails: np.ndarray, mirrored_shares: torch.Tensor) -> dict[str, torch.Tensor]:
    blocks = [
        nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
        )
        for inputs, outputs, stride in zip((1, *CHANNELS), CHANNELS, STRIDES, strict=False)
    ]
    readout = nn.Linear(CHANNELS[-1] * POOLED_GRID**2, 1, bias=False)
    network = nn.Sequential(*blocks, nn.AvgPool2d(2), nn.Flatten(), readout)
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(thumbnails)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, len(batches))
    for rows in batches:
        films = torch.tensor(np.stack([sketch.standardized(thumbnails[row]) for row in rows]))
        as_given, flipped = network(torch.cat([films, films.flip(2)])[:, None]).view(2, -1)
        usual, share = torch.sigmoid(as_given - flipped), mirrored_shares[rows]
        optimizer.zero_grad()
        (-torch.log(usual * (1 - share) + (1 - usual) * share)).mean().backward()
        optimizer.step()
        schedule.step()

    network.eval()
    pooled = readout.weight.view(-1, POOLED_GRID, POOLED_GRID)
    weights = {"readout": torch.kron(pooled, torch.full((1, 2, 2), 1 / 4))}
    for layer, (convolution, norm, _) in enumerate(blocks):
        fused = fuse_conv_bn_eval(convolution, norm)
        weights |= {f"kernel{layer}": fused.weight, f"bias{layer}": fused.bias}
    return {name: tensor.detach().half().contiguous() for name, tensor in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("images", "projections", "output"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    films = iu_films(given.images, given.projections)
    odd = {path: view for path, view in films.items() if study_number(path) % 2}
    drawn = examples(odd, np.random.default_rng(0))
    thumbnails, shares = zip(*((squash(f, sketch.SIDE), share) for f, share in drawn), strict=True)
    torch.manual_seed(0)
    save_file(fit(np.stack(thumbnails), torch.tensor(shares)), given.output)


if __name__ == "__main__":
    main()
