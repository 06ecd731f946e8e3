"""The model folder, which holds all that a system needs and works when copied alone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from torch import nn

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.parquet import Artifact, check_version
from cxrgen.errors import CxrgenError
from cxrgen.systems.floors import Floor, FloorDescription
from cxrgen.systems.history import HISTORY, HISTORY_FILE
from cxrgen.systems.system import Architecture, System
from cxrgen.systems.weights import WEIGHTS_FILE, load_weights, save_weights
from cxrgen.text.template_file import read_templates, write_variants
from cxrgen.text.vocabulary import Vocabulary

FORMAT_VERSION = 1
DESCRIPTION_FILE = "model.json"
VOCABULARY_FILE = "vocabulary.parquet"
TEMPLATES_FILE = "templates.parquet"
FLOOR_REPORTS_FILE = "reports.parquet"
PLUGIN_FILE = "{kind}.py"

FLOOR_REPORTS = Artifact("floor-reports", {"report": pa.string()})


def save_system(system: System, history: pd.DataFrame, folder: Path) -> None:
    # The weights are in the folder, so the file that they started from no longer matters.
    architecture = _with_plugins_in(Path(), system.architecture).model_dump(
        mode="json", exclude={branch: {"backbone": {"weights"}} for branch in ("mlc", "generator")}
    )
    with new_folder(folder, system, {"architecture": architecture}) as draft:
        system.generator.vocabulary.write(draft / VOCABULARY_FILE)
        write_variants(system.templates, draft / TEMPLATES_FILE)
        HISTORY.write(history, draft / HISTORY_FILE)
        for kind, source in system.plugin_sources.items():
            (draft / PLUGIN_FILE.format(kind=kind)).write_bytes(source)


def save_floor(floor: Floor, folder: Path) -> None:
    description = floor.description.model_dump(mode="json", exclude={"backbone": {"weights"}})
    with new_folder(folder, floor, {"floor": description}) as draft:
        FLOOR_REPORTS.write(pd.DataFrame({"report": floor.reports}), draft / FLOOR_REPORTS_FILE)


def load_model(folder: Path, trust_code: bool = False) -> System | Floor:
    """On the CPU, ready to predict. A plug-in's system runs the Python files in its folder."""
    description = _read_description(folder)
    model: System | Floor
    if isinstance(description, FloorDescription):
        model = Floor(description, list(FLOOR_REPORTS.read(folder / FLOOR_REPORTS_FILE)["report"]))
    else:
        description = _with_plugins_in(folder, description)
        _check_code(folder, description, trust_code)
        vocabulary = Vocabulary.read(folder / VOCABULARY_FILE)
        model = System(description, vocabulary, read_templates(folder / TEMPLATES_FILE))
    load_weights(model, folder / WEIGHTS_FILE)
    return model.eval()


def load_system(folder: Path, trust_code: bool = False) -> System:
    """A trained system, for what a floor cannot do."""
    model = load_model(folder, trust_code)
    if isinstance(model, Floor):
        raise CxrgenError(f"{folder} holds a floor, and this needs a trained system.")
    return model


def keep_retrieved_only(base: Path, folder: Path) -> None:
    """Store the system in `base` again, as one that leaves out what it generates."""
    system = load_system(base, trust_code=True)
    system.architecture = system.architecture.model_copy(update={"retrieved_only": True})
    save_system(system, HISTORY.read(base / HISTORY_FILE), folder)


def _with_plugins_in(folder: Path, architecture: Architecture) -> Architecture:
    plugged = {
        kind: replace(part, file=folder / PLUGIN_FILE.format(kind=kind))
        for kind, part in architecture.parts.plugged.items()
    }
    parts = architecture.parts.model_copy(update={"plugged": plugged})
    return architecture.model_copy(update={"parts": parts})


def _check_code(folder: Path, architecture: Architecture, trusted: bool) -> None:
    for kind in architecture.parts.plugged:
        file = folder / PLUGIN_FILE.format(kind=kind)
        if not file.is_file():
            raise CxrgenError(f"{folder} is not a whole model folder: {file.name} is missing.")
        if not trusted:
            raise CxrgenError(
                f"{file} is a plug-in's Python code, which loading this model would run. "
                "If you trust it, pass --trust-code, or trust_code=True in Python."
            )


@contextmanager
def new_folder(folder: Path, model: nn.Module, description: dict[str, Any]) -> Iterator[Path]:
    text = json.dumps({"format_version": FORMAT_VERSION, **description}, indent=2)
    with atomic_path(folder) as draft:
        draft.mkdir()
        (draft / DESCRIPTION_FILE).write_text(text, encoding="utf-8")
        save_weights(model, draft / WEIGHTS_FILE)
        yield draft


@contextmanager
def described(folder: Path) -> Iterator[dict[str, Any]]:
    """What model.json holds. A fault in making sense of it is reported as the folder's."""
    path = folder / DESCRIPTION_FILE
    try:
        description = json.loads(path.read_text(encoding="utf-8"))
        check_version(path, description["format_version"], FORMAT_VERSION)
        yield description
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CxrgenError(f"{folder} is not a whole model folder: {path.name}: {error}") from error


def _read_description(folder: Path) -> Architecture | FloorDescription:
    with described(folder) as description:
        if "floor" in description:
            return FloorDescription(**description["floor"])
        if "grounded" in description:
            raise CxrgenError(f"{folder} holds `grounded`. Use Predictor or load_grounded.")
        return Architecture(**description["architecture"])
