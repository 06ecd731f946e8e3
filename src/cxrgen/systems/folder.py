"""The model folder, which holds all that a system needs and works when copied alone."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.parquet import Artifact, check_version
from cxrgen.errors import CxrgenError
from cxrgen.systems.system import Architecture, System
from cxrgen.systems.weights import load_weights, save_weights
from cxrgen.text.vocabulary import Vocabulary

FORMAT_VERSION = 1
DESCRIPTION_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
VOCABULARY_FILE = "vocabulary.parquet"
HISTORY_FILE = "history.parquet"

# `kept` marks the epoch whose weights were stored.
HISTORY = Artifact(
    "history",
    {"epoch": pa.int64(), "metric": pa.string(), "value": pa.float64(), "kept": pa.bool_()},
)


def save_system(system: System, history: pd.DataFrame, folder: Path) -> None:
    description = {
        "format_version": FORMAT_VERSION,
        # The weights are in the folder, so the file that they started from no longer matters.
        "architecture": system.architecture.model_dump(
            mode="json",
            exclude={branch: {"backbone": {"weights"}} for branch in ("mlc", "generator")},
        ),
    }
    with atomic_path(folder) as draft:
        draft.mkdir()
        (draft / DESCRIPTION_FILE).write_text(json.dumps(description, indent=2), encoding="utf-8")
        save_weights(system, draft / WEIGHTS_FILE)
        system.generator.vocabulary.write(draft / VOCABULARY_FILE)
        HISTORY.write(history, draft / HISTORY_FILE)


def load_system(folder: Path) -> System:
    """On the CPU, ready to predict."""
    path = folder / DESCRIPTION_FILE
    try:
        description = json.loads(path.read_text(encoding="utf-8"))
        check_version(path, description["format_version"], FORMAT_VERSION)
        architecture = Architecture(**description["architecture"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CxrgenError(f"{folder} is not a whole model folder: {path.name}: {error}") from error
    system = System(architecture, Vocabulary.read(folder / VOCABULARY_FILE))
    load_weights(system, folder / WEIGHTS_FILE)
    return system.eval()
