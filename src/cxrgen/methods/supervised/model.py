"""A trained encoder and decoder, and their folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

import pandas as pd
import torch
from torch import Tensor

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.folder import load_model, plugin_file, trusted_file
from cxrgen.methods.interface import Description, Films, Model, Prediction, Studies
from cxrgen.methods.side_files import read_decoding
from cxrgen.models.folded_cell import fixed_weights
from cxrgen.models.interfaces import Encoding
from cxrgen.models.parts import LANGUAGE_MODEL, PARTS
from cxrgen.models.settings import Decoding
from cxrgen.models.system import Architecture, System
from cxrgen.models.word_loop import WordLoop
from cxrgen.plugins.part import PartKind
from cxrgen.runtime.device import choose_device
from cxrgen.text.template_file import read_templates, write_variants
from cxrgen.text.vocabulary import Vocabulary
from cxrgen.training.history import HISTORY, HISTORY_FILE
from cxrgen.training.packed import indications_of
from cxrgen.training.weights import WEIGHTS_FILE, load_weights, save_weights

VOCABULARY_FILE = "vocabulary.parquet"
TEMPLATES_FILE = "templates.parquet"


class NetworkModel(Model):
    def __init__(self, system: System) -> None:
        self.system, self.history = system, pd.DataFrame()
        self.image_size = system.architecture.image_size
        self.reads_indication = system.architecture.reads_indication
        # Kept now, since the user may edit the file while this system trains.
        self._plugin_sources = {
            kind: part.file.read_bytes()
            for kind, part in system.architecture.parts.plugged.items()
            if part.file
        }

    def use_device(self, device: str) -> None:
        self.system.to(choose_device(device))

    def use_decoding(self, decoding: Decoding) -> None:
        loops = [module for module in self.system.modules() if isinstance(module, WordLoop)]
        if not loops and decoding != Decoding():
            raise CxrgenError(
                f"The decoder '{self.system.architecture.parts.decoder}' has no WordLoop, so it "
                "cannot take `decoding`. Leave that setting at its defaults for this system."
            )
        for loop in loops:
            loop.decoding = decoding

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        indications = iter(indications_of(studies.table))
        for films in studies.films(self.system.architecture.image_size):
            yield from self._predict(films, list(islice(indications, len(films))), studies)

    @fixed_weights()
    def _predict(self, films: Films, indications: list[str], studies: Studies) -> list[Prediction]:
        system, device = self.system.eval(), next(self.system.generator.parameters()).device
        images, concepts = system.read(
            torch.tensor(films, device=device),
            lambda backbone: torch.tensor(studies.features(backbone, films), device=device),
        )
        encodings: list[Encoding] = []
        with system.generator.encoder.register_forward_hook(
            lambda *call: encodings.append(call[2])
        ):
            reports = system.generator.write(images, concepts, indications)
        observations, mesh = encodings[0].observations, encodings[0].mesh
        if system.mlc:
            probabilities = system.mlc.without_weights(concepts)
            observations, mesh = probabilities.tensor_split([len(OBSERVATIONS)], dim=1)
        return [
            Prediction(
                report.text,
                _named(OBSERVATIONS, observations, row),
                _named(system.architecture.mesh_terms, mesh, row),
                sentences=list(zip(report.sentences, report.retrieved, strict=True)),
            )
            for row, report in enumerate(reports)
        ]

    def save(self, folder: Path) -> Description:
        save_weights(self.system, folder / WEIGHTS_FILE)
        self.system.generator.vocabulary.write(folder / VOCABULARY_FILE)
        write_variants(self.system.templates, folder / TEMPLATES_FILE)
        HISTORY.write(self.history, folder / HISTORY_FILE)
        for kind, source in self._plugin_sources.items():
            plugin_file(folder, kind).write_bytes(source)
        architecture = _with_plugins(
            self.system.architecture, lambda kind: plugin_file(Path(), kind)
        )
        # The weights are in the folder, so the file that they started from no longer matters.
        started_from = {branch: {"backbone": {"weights"}} for branch in ("mlc", "generator")}
        return {"architecture": architecture.model_dump(mode="json", exclude=started_from)}

    @classmethod
    def load(cls, folder: Path, description: Description, trust_code: bool) -> Self:
        architecture = _with_plugins(
            Architecture(**description["architecture"]),
            lambda kind: trusted_file(folder, kind, trust_code),
        )
        reader = PARTS["need"][LANGUAGE_MODEL].load() if architecture.language_model else Vocabulary
        vocabulary = reader.read(folder / VOCABULARY_FILE)
        system = System(architecture, vocabulary, read_templates(folder / TEMPLATES_FILE))
        load_weights(system, folder / WEIGHTS_FILE)
        model = cls(system.eval())
        model.use_decoding(read_decoding(folder))
        if (folder / HISTORY_FILE).is_file():  # Generating needs none.
            model.history = HISTORY.read(folder / HISTORY_FILE)
        return model


def load_network(folder: Path) -> NetworkModel:
    """Load a network that this run has trained, so as to train it further."""
    model = load_model(folder, trust_code=True)
    if not isinstance(model, NetworkModel):
        raise CxrgenError(f"{folder} holds no encoder and decoder to go on from.")
    model.use_decoding(Decoding())  # So that the base's decoding changes nothing that is learnt.
    return model


def _with_plugins(architecture: Architecture, file: Callable[[PartKind], Path]) -> Architecture:
    plugged = {
        kind: replace(part, file=file(kind)) for kind, part in architecture.parts.plugged.items()
    }
    parts = architecture.parts.model_copy(update={"plugged": plugged})
    return architecture.model_copy(update={"parts": parts})


def _named(names: Sequence[str], probabilities: Tensor, row: int) -> dict[str, float]:
    return (
        dict(zip(names, probabilities[row].tolist(), strict=True)) if probabilities.numel() else {}
    )
