"""Every stage of full-arl at the paper's size, briefly, on a cohort's packed films.

Backbones and word vectors start from random weights, so only the times and memory mean anything.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import torch

from cxrgen import bundle
from cxrgen.cohorts.schemas import CONCEPTS, MESH_TERMS
from cxrgen.methods.features import compute_features
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Inputs, Studies
from cxrgen.methods.reinforced.discriminators import train_discriminators
from cxrgen.methods.supervised.mlc import predict_concepts, train_mlc
from cxrgen.methods.supervised.model import load_network
from cxrgen.models.backbones import create_network
from cxrgen.models.settings import MlcModel
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.planning.config.systems import ConfiguredSystem, configure_systems
from cxrgen.runtime.device import choose_device
from cxrgen.text.vocabulary import Vocabulary, write_embeddings
from cxrgen.training.packed import PackedStudies
from cxrgen.training.studies import StudyTensors
from cxrgen.training.weights import save_weights

COHORT = "hou-iu"
# Training studies, validation studies and epochs. The second epoch is timed without warming up.
ON_A_GPU, REHEARSAL = (100, 20, 2), (2, 2, 1)
# By their names among a system's Inputs.
FILES = (
    *("vocabulary", "mesh_terms", "embeddings", "mlc_backbone", "backbones"),
    *("mlc", "concepts", "base", "discriminators"),
)


def paper_systems(epochs: int) -> dict[str, ConfiguredSystem]:
    short = {"min_epochs": epochs, "max_epochs": epochs}
    cohort = dict.fromkeys(("discriminators", "reinforcement"), short)
    cohort |= {branch: {"training": short} for branch in ("mlc", "generator")}
    paper = merge(*(read_overlay(bundle.ROOT / f) for f in ("config.yaml", "presets/paper.yaml")))
    return configure_systems(load_config(merge(paper, {"cohorts": {COHORT: cohort}})))[COHORT]


def write_start(base: ConfiguredSystem, train: pd.DataFrame, inputs: Inputs) -> None:
    """What the workflow would download or fit before any network."""
    vocabulary = Vocabulary.fit(list(train["findings"]), min_count=3)
    vocabulary.write(inputs["vocabulary"])
    vectors = 0.1 * torch.randn(len(vocabulary), base.needs.word_vectors)
    write_embeddings(vocabulary, vectors.numpy(), inputs["embeddings"])
    counts = train["mesh"].explode().value_counts()
    MESH_TERMS.write(counts.rename_axis("term").reset_index(), inputs["mesh_terms"])
    for name, branch in (("mlc_backbone", "mlc"), ("backbones", "generator")):
        save_weights(create_network(base.setting(branch).backbone), inputs[name])


@contextmanager
def measured(stage: str, device: torch.device) -> Iterator[list[str]]:
    """Prints the stage's time and peak memory, and what is added to the list."""
    if gpu := device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    start, facts = time.perf_counter(), []
    yield facts
    if gpu:
        facts.append(f"{torch.cuda.max_memory_allocated(device) / 1e9:.1f} GB of GPU memory")
    print(f"{stage}: {time.perf_counter() - start:.1f} s", *facts, sep="; ")


def last_epoch(history: pd.DataFrame) -> str:
    last = history[history["epoch"] == history["epoch"].max()].set_index("metric")["value"]
    return f"last epoch {last['seconds']:.1f} s, training loss {last['train_loss']:.4g}"


def run_stages(cohort: Path, device: torch.device, sizes: tuple[int, ...], folder: Path) -> None:
    systems = paper_systems(epochs=sizes[2])
    base, full = systems["no-arl"], systems["full-arl"]
    whole = [
        PackedStudies.read(cohort / "samples.parquet", split, [cohort / "images/films.index"])
        for split in ("train", "val")
    ]
    if min(map(len, whole)) < 2 or whole[0].arrays[0].shape[-1] != base.needs.image_size:
        sys.exit(
            f"{cohort} needs training and validation studies, no folds, and films of "
            f"{base.needs.image_size} pixels."
        )
    train, val = (
        PackedStudies(split.table[:size], split.arrays)
        for split, size in zip(whole, sizes, strict=False)
    )
    print(f"{len(train)} training and {len(val)} validation studies, epochs: {sizes[2]}")
    inputs = Inputs({name: [folder / name] for name in FILES}, device=str(device))
    write_start(base, whole[0].table, inputs)

    with measured("MLC", device) as facts:
        splits, settings = [StudyTensors(split, device) for split in (train, val)], base.needs.mlc
        terms = list(MESH_TERMS.read(inputs["mesh_terms"])["term"])
        model = MlcModel(**settings.model_dump(exclude={"training"}))
        mlc, history = train_mlc(
            *splits, terms, inputs["mlc_backbone"], model, settings.training, inputs.seed
        )
        save_weights(mlc, inputs["mlc"])
        CONCEPTS.write(
            pd.concat(predict_concepts(mlc, split) for split in splits), inputs["concepts"]
        )
        facts.append(last_epoch(history))
        del mlc

    def fit(stage: str, system: ConfiguredSystem, target: Path) -> None:
        with measured(stage, device) as facts:
            fitted = system.method.fit(system.settings, train, val, inputs)
            save_model(fitted, system.method_name, target)
            facts.append(last_epoch(fitted.history))

    fit("Generator", base, inputs["base"])
    with measured("Discriminators", device) as facts:
        discriminators, history = train_discriminators(
            load_network(inputs["base"]).system,
            inputs["embeddings"],
            (train, val),
            inputs["concepts"],
            full.needs.discriminators,
            inputs.seed,
            device,
        )
        save_weights(discriminators, inputs["discriminators"])
        facts.append(last_epoch(history))
    fit("ARL", full, folder / "full-arl")

    with measured("Reports from the saved folder", device) as facts:
        saved = load_model(folder / "full-arl", trust_code=False)
        saved.use_device(str(device))
        studies = Studies(val.table, lambda rows, _: val.images(rows.index)[0], compute_features)
        facts.append(f"{len(list(saved.generate(studies)))} reports")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohort", type=Path)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--rehearse", action="store_true", help="One step of each stage.")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    sizes = REHEARSAL if arguments.rehearse else ON_A_GPU
    with tempfile.TemporaryDirectory() as folder:
        run_stages(arguments.cohort, choose_device(arguments.device), sizes, Path(folder))


if __name__ == "__main__":
    main()
